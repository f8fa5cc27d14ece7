import re

from creditqc.corpus import generate
from creditqc.readers.dates import flatten
from creditqc.scoring.generic import frozen


def test_no_generic_pattern_fits_just_one_attachment():
    texts = [flatten(paper.text) for keyed in generate() for paper in keyed.memo.attachments]
    fits = {
        pattern.regex: sum(bool(re.search(rf"(?i)\b(?:{pattern.regex})\b", text)) for text in texts)
        for pattern in frozen()
    }
    assert 1 not in fits.values()
    assert fits["courtesy"] > 1 and fits["awaiting"] == 0
