from creditqc.readers.keywords import published
from creditqc.scoring.generic import derive


def test_generic_patterns_drop_those_that_fit_one_attachment_and_keep_the_rest():
    kept = {pattern.regex for pattern in derive()}
    assert kept < {pattern.regex for pattern in published()}
    assert {"courtesy", "awaiting"} <= kept  # these fit several attachments, and none
