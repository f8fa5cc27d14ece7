from decimal import Decimal as D

import pytest

from creditqc.errors import SetupError
from creditqc.readers.model.prices import Price, price_of


def test_cached_tokens_are_priced_apart_and_exactly():
    assert Price(D("0.4"), D("0.1"), D("1.6")).cost(1000, 300, 7) == D("0.0003212")


def test_a_listed_model_has_a_price_and_an_unknown_one_has_none():
    assert price_of("gpt-4.1-mini", None) == Price(D("0.4"), D("0.1"), D("1.6"))
    assert price_of("our-own-model", None) is None


def test_the_users_rate_card_wins(tmp_path):
    card = tmp_path / "rates.toml"
    card.write_text('["gpt-4.1-mini"]\ninput = 0.1\noutput = "2"')
    assert price_of("gpt-4.1-mini", card) == Price(D("0.1"), D("0.1"), D(2))


@pytest.mark.parametrize(
    "text",
    ["[m]\ninput = 1", "[m]\ninput = -1\noutput = 1", "m = 1", "[gpt-4.1]\ninput = 1\noutput = 1"],
)
def test_a_bad_rate_card_is_refused(tmp_path, text):
    (tmp_path / "rates.toml").write_text(text)
    with pytest.raises(SetupError, match="needs `input` and `output`"):
        price_of("m", tmp_path / "rates.toml")
