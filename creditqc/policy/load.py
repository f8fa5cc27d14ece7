"""Read a policy file, laid over the default; and write the outcome whole, to be stored."""

import json
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import Any

from creditqc.domain.memo import digest
from creditqc.domain.toml import parse_toml, reading
from creditqc.policy.rules import RULES
from creditqc.policy.terms import Policy, Terms, rank
from creditqc.policy.values import TOP, day

DEFAULT = Path(__file__).with_name("default.toml")

Table = dict[str, Any]
Editions = tuple[tuple[date, Terms], ...]


def load_policy(path: str | Path | None = None) -> Policy:
    if path is None:
        return parse_policy("")
    with reading(path, "the policy") as text:
        return parse_policy(text)


@lru_cache(maxsize=16)
def parse_policy(text: str, base: Path = DEFAULT) -> Policy:
    default, own = parse_toml(base.read_text(encoding="utf-8")), parse_toml(text)
    default_id = default.pop("id")
    name = own.pop("id", f"{default_id}, amended" if own else default_id)
    if not isinstance(name, str) or not name:
        raise ValueError("id must be text")
    starts = sorted({date.min, *_dates(own)})
    editions = tuple((start, _terms(default, _in_force(own, start))) for start in starts)
    return Policy(id=name, digest=digest(name, dump_terms(editions)), text=text, editions=editions)


def dump_terms(editions: Editions) -> str:
    """Every term as JSON, so that a stored run depends on no default that may later change."""
    whole = {str(start): terms.model_dump(mode="json", by_alias=True) for start, terms in editions}
    return json.dumps(whole)


@lru_cache(maxsize=16)
def load_terms(dumped: str) -> Editions:
    editions = json.loads(dumped).items()
    return tuple(
        (date.fromisoformat(start), Terms.model_validate(terms)) for start, terms in editions
    )


def _history(value: object) -> list[Table] | None:
    """The steps of a dated value, or None for a plain one."""
    steps: list[Any] = value if isinstance(value, list) else [value]
    if not any(isinstance(step, dict) and "value" in step for step in steps):
        return None
    for step in steps:
        if not isinstance(step, dict) or set(step) != {"from", "value"}:
            raise ValueError("each step of a dated value needs just `from` and `value`")
    if len({day(step["from"]) for step in steps}) < len(steps):
        raise ValueError("a dated value has two steps from the same day")
    return sorted(steps, key=lambda step: step["from"])


def _dates(value: object) -> Iterator[date]:
    if steps := _history(value):
        for step in steps:
            yield step["from"]
            yield from _dates(step["value"])
    elif isinstance(value, dict):
        for child in value.values():
            yield from _dates(child)


def _in_force(value: Any, today: date) -> Any:
    """`value` with each dated part as it stands `today`. One not yet in force drops out."""
    if steps := _history(value):
        begun = [step["value"] for step in steps if step["from"] <= today]
        return _in_force(begun[-1], today) if begun else None
    if isinstance(value, dict):
        children = {key: _in_force(child, today) for key, child in value.items()}
        return {key: child for key, child in children.items() if child not in (None, {})}
    return value


def _merge(default: Table, own: Table) -> Table:
    merged = dict(default)
    for key, value in own.items():
        both_tables = isinstance(value, dict) and isinstance(default.get(key), dict)
        merged[key] = _merge(default[key], value) if both_tables else value
    return merged


def _with_tiers(default: Table, count: object) -> Table:
    """The default for a company with fewer tiers, since a file cannot take a key away."""
    if type(count) is not int:
        return default
    return default | {
        "ceilings": {
            code: {tier: most for tier, most in tiers.items() if rank(tier) < count}
            for code, tiers in default["ceilings"].items()
        },
        "roles": {tier: role for tier, role in default["roles"].items() if rank(tier) <= count},
        "reasons": {
            name: reason | {"tier": TOP} if "tier" in reason and count < 3 else reason
            for name, reason in default["reasons"].items()
        },
    }


def _terms(default: Table, own: Table) -> Terms:
    if own.get("ceilings_on") == "memo" and "ceilings" in own:
        default = default | {"ceilings": {}}  # they are for one line, and are not this company's
    terms = Terms.model_validate(_merge(_with_tiers(default, own.get("tiers")), own))
    for rule in terms.out_of_scope:
        if rule not in RULES:
            raise ValueError(f"out_of_scope: {rule!r} is not one of {', '.join(RULES)}")
    if len(terms.out_of_scope) == len(RULES):
        raise ValueError("out_of_scope leaves no rule to check")
    return terms
