import json

import pytest

from creditqc.domain.claims import Reading
from creditqc.domain.records import NO_RECORDS
from creditqc.policy.load import load_policy
from creditqc.readers.model import full, short
from creditqc.readers.model.replies import Unusable, decode
from creditqc.readers.model.usage import usage_in
from tests.memos import line, memo
from tests.standin import completion

PLAN = full.FullPrompter(load_policy()).plan(memo(line(), line()), NO_RECORDS)
ONE = {"line": 1, "reason": "return", "period_end": "2026-06-30"}
TWO = {**ONE, "line": 2}
GOOD = json.dumps({"lines": [ONE, TWO], "why": "a ,} b"})


def body(content, finish="stop"):
    return json.dumps(completion(content, finish).body).encode()


def decoded(raw):
    return decode(raw, PLAN.requests[0])


@pytest.mark.parametrize(
    "content",
    [
        f"```json\n{GOOD}\n```",
        f'Here is "my {{answer}}": {GOOD} Hope that helps.',
        f'<think>Perhaps {{"lines": []}}?</think>\n{GOOD}',
        GOOD.replace("}]", "},\n]").replace('b"}', 'b",}'),
    ],
)
def test_syntax_is_repaired_and_content_is_not_touched(content):
    assert decoded(body(content)) == json.loads(GOOD)


@pytest.mark.parametrize(
    ("raw", "why"),
    [
        (b"", "no answer"),
        (b"<html>\x00", "no answer"),
        (b'{"choices": []}', "no answer"),
        (b'{"choices": [{"message": {"refusal": "No."}}]}', "refused"),
        (body(""), "empty"),
        (body(None), "empty"),
        (body("I cannot help with that."), "not the JSON"),
        (body(GOOD, "length"), "cut off"),
        (body(GOOD[:-1]), "not the JSON"),
        (body(f"<think>{GOOD}"), "before its thinking"),
        (body({"lines": [ONE, {**ONE, "line": 3}]}), "does not have"),
        (body({"lines": [{**ONE, "line": True}]}), "does not have"),
        (body(GOOD + GOOD.replace("return", "goodwill")), "two different answers"),
        (body('{"a":' * 20_000), "not the JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_reply_that_cannot_be_used_is_never_guessed_at(raw, why):
    with pytest.raises(Unusable, match=why):
        decoded(raw)


@pytest.mark.parametrize(
    "content",
    [
        {"lines": [ONE]},
        {"lines": [ONE, TWO, TWO]},
        {"lines": [ONE, {**TWO, "reason": "refund"}]},
        {"lines": [ONE, {**TWO, "period_end": "2026-06-31"}]},
        {"lines": [ONE, {**TWO, "period_end": 20260630}]},
        {"lines": [ONE, {"line": 2, "reason": "return"}]},
        GOOD.replace('"line": 2,', '"line": 2, "reason": "goodwill",'),
    ],
)
def test_one_bad_line_is_unread_and_the_others_stand(content):
    readings = PLAN.read([decoded(body(content))]).readings
    assert [isinstance(readings[number], Reading) for number in (1, 2)] == [True, False]


@pytest.mark.parametrize("usage", [None, {}, {"prompt_tokens": "9", "completion_tokens": 1}, []])
def test_missing_usage_is_unknown_not_zero(usage):
    assert usage_in(json.dumps({"usage": usage}).encode()) is None


def fields(schema):
    for name, child in schema.get("properties", {}).items():
        yield name
        yield from fields(child.get("items", child))


def test_no_reply_schema_has_a_field_for_what_the_check_may_never_do():
    [asked] = short.prompter(load_policy()).plan(memo(), NO_RECORDS).requests
    [asked_in_full] = PLAN.requests
    assert " ".join(fields(asked.schema)) == "lines line quote establishes claims field quote value"
    assert " ".join(fields(asked_in_full.schema)) == (
        "memo lines line reason period_end verdict term amount_at_issue citation "
        "recommendation hold_lines amount_at_issue_total confidence why"
    )
    for schema in (asked.schema, asked_in_full.schema):
        assert not schema["additionalProperties"]
        assert not schema["properties"]["lines"]["items"]["additionalProperties"]
