"""How dates in figures are usually written where a currency is at home."""

_DAY_FIRST = ("EUR", "GBP", "AUD", "NZD", "CHF", "DKK", "NOK", "PLN", "CZK", "INR", "SGD", "BRL")
USUAL_ORDER = {"USD": "md"} | dict.fromkeys(_DAY_FIRST, "dm")
