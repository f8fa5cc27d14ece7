"""JSON and JSON lines, read as objects that know their place and can cite themselves verbatim.

Each object is handed over as it closes, whatever list, event or other object holds it. So no
envelope needs code of its own, and a file that is cut short still gives what came before the cut.
"""

import json
import re
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, tzinfo
from decimal import Decimal
from typing import Any, TypeVar

from creditqc.domain.memo import Row
from creditqc.errors import InputError
from creditqc.importers.documents import fields
from creditqc.importers.values.words import MAX_ID_CHARACTERS

MAX_CONTAINERS = 1_000_000
MAX_VALUES = 5_000_000
MAX_VALUES_IN_A_ROW = 100_000  # with no object between them
MAX_DEPTH = 100
_MOST_FAULTS = 20

_TO_NEXT_BRACE = re.compile(r'(?:[^"{}]++|"(?:[^"\\]++|\\.)*+")*+([{}])', re.DOTALL)
_LONG_ROW = re.compile(rf"[{{}}](?:[^{{}},]*+,){{{MAX_VALUES_IN_A_ROW}}}")
_NEXT_VALUE = re.compile(r"\S")
_GIVEN_TWICE = object()
_LAST_SECOND = 32_503_680_000  # of the year 2999
_Value = TypeVar("_Value")


class JsonFile:
    def __init__(self, text: str, source: str, name: str) -> None:
        """`source` is for errors and `name` for citations."""
        self.text, self.source, self.name = text, source, name
        self._counted = (0, 1)  # a position, and the line that it is on

    def read(self, on_object: Callable[["JsonObject"], None]) -> list[InputError]:
        """Call `on_object` with each object, the innermost first. Gives the file's faults."""
        text, faults = self.text, list[InputError]()
        if text.count("{") + text.count("[") > MAX_CONTAINERS or text.count(",") > MAX_VALUES:
            limits = f"{MAX_CONTAINERS:,} objects and lists, and {MAX_VALUES:,} values"
            return [InputError(self.source, 1, f"the JSON is over the limits of {limits}")]
        if long_row := _LONG_ROW.search(text):
            problem = f"the JSON is over the limit of {MAX_VALUES_IN_A_ROW:,} values in a row"
            return [InputError(self.source, self.line_at(long_row.start()), problem)]
        position = 0
        while len(faults) < _MOST_FAULTS and (value := _NEXT_VALUE.search(text, position)):
            try:
                position = self._read_value(value.start(), on_object)
            except InputError as error:
                faults.append(error)
                position = text.find("\n{", value.start())  # the next of JSON lines, if any
                if position < 0:
                    return faults
        if _NEXT_VALUE.search(text, position):
            problem = f"after {_MOST_FAULTS} faults, the rest of the file is not read"
            faults.append(InputError(self.source, self.line_at(position) + 1, problem))
        return faults

    def line_at(self, position: int) -> int:
        before, line = self._counted
        if position >= before:
            line += self.text.count("\n", before, position)
        else:
            line -= self.text.count("\n", position, before)
        self._counted = (position, line)
        return line

    def _read_value(self, start: int, on_object: Callable[["JsonObject"], None]) -> int:
        spans = self._spans(start)
        too_deep = f"the JSON is over the limit of {MAX_DEPTH} levels of nesting"

        def close(pairs: list[tuple[str, Any]]) -> JsonObject:
            opened, closed, depth = next(spans)
            if depth > MAX_DEPTH:
                raise InputError(self.source, self.line_at(opened), too_deep)
            found = JsonObject(_members(pairs), self, opened, closed, is_outermost=depth == 1)
            on_object(found)
            return found

        # Decimals stay as they are written, and are never floats.
        decoder = json.JSONDecoder(
            object_pairs_hook=close, parse_float=str, parse_constant=str, strict=False
        )
        try:
            value, end = decoder.raw_decode(self.text, start)
        except json.JSONDecodeError as error:
            problem = f"the JSON is cut short or damaged ({error.msg.removesuffix(' at')})"
            # One of JSON lines that is cut short is only found out on the next.
            next_value = self.text.find("\n{", start, error.pos + 1)
            line = self.line_at(error.pos if next_value < 0 else next_value)
            raise InputError(self.source, line, problem) from None
        except RecursionError:
            raise InputError(self.source, self.line_at(start), too_deep) from None
        except ValueError:
            raise InputError(self.source, self.line_at(start), "a number is too long") from None
        if not isinstance(value, JsonObject | list):
            problem = "the JSON is damaged (there is text outside any object)"
            raise InputError(self.source, self.line_at(start), problem)
        return end

    def _spans(self, position: int) -> Iterator[tuple[int, int, int]]:
        """The start, end and depth of each object, in the order in which they close."""
        opened = []
        while brace := _TO_NEXT_BRACE.match(self.text, position):
            position = brace.end()
            if brace[1] == "{":
                opened.append(position - 1)
            else:
                yield opened.pop(), position, len(opened) + 1


def _members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        members |= {key: _GIVEN_TWICE for key, value in pairs if value != members[key]}
    return members


class JsonObject:
    """Null and the empty string are no value. A value that cannot be read raises InputError."""

    __slots__ = ("_end", "_file", "_start", "is_outermost", "members")

    def __init__(
        self, members: dict[str, Any], file: JsonFile, start: int, end: int, *, is_outermost: bool
    ) -> None:
        self.members, self.is_outermost = members, is_outermost
        self._file, self._start, self._end = file, start, end

    def __contains__(self, key: str) -> bool:
        return self.members.get(key) not in (None, "")

    @property
    def source(self) -> str:
        return self._file.source

    @property
    def line(self) -> int:
        return self._file.line_at(self._start)

    @property
    def row(self) -> Row:
        return Row(self._file.text[self._start : self._end], self.line, self._file.name)

    def row_of(self, key: str) -> Row:
        """One member. A whole invoice is too long to cite, and can hold a payment's secrets."""
        text, position, depth = self._file.text, self._start, 0
        member = re.compile(rf'(?<!\\)"{key}"\s*:\s*[^\s,}}]+')
        while position < self._end and (brace := _TO_NEXT_BRACE.match(text, position)):
            if depth == 1 and (found := member.search(text, position, brace.end())):
                return Row(found[0], self._file.line_at(found.start()), self._file.name)
            position, depth = brace.end(), depth + (1 if brace[1] == "{" else -1)
        return Row("{", self.line, self._file.name)

    def keep_only(self, *keys: str) -> None:
        """Once a document is read, this frees its memory while the rest of the file is parsed."""
        self.members = {key: self.members[key] for key in keys if key in self.members}

    def child(self, key: str) -> "JsonObject":
        """The object at `key`, or an empty one."""
        value = self.members.get(key)
        if isinstance(value, JsonObject):
            return value
        return JsonObject({}, self._file, self._start, self._end, is_outermost=False)

    def children(self, *keys: str) -> list["JsonObject"]:
        """The objects at the first of the keys that has any."""
        for key in keys:
            value = self.members.get(key) or []
            listed = value if isinstance(value, list) else [value]
            if not all(isinstance(child, JsonObject) for child in listed):
                raise self.error(f"{key} is not a list of objects")
            if listed:
                return listed
        return []

    def value(self, parse: Callable[[str], _Value], key: str) -> _Value | None:
        value = self.members.get(key)
        if value is None or value == "":
            return None
        if value is _GIVEN_TWICE:
            raise self.error(f"{key} is given twice, with different values")
        if isinstance(value, JsonObject | list):
            raise self.error(f"{key} is not a single value")
        try:
            return parse(str(value))
        except ValueError as error:
            raise self.error(fields.problem(key, str(value), error)) from None

    def required(self, parse: Callable[[str], _Value], key: str) -> _Value:
        value = self.value(parse, key)
        if value is None or value == "":
            raise self.error(f"{key} is missing")
        return value

    def text(self, key: str) -> str:
        return self.value(fields.one_line, key) or ""

    def name(self, key: str) -> str:
        """An id or a number. It never raises, so that a faulty document can still be named."""
        value = self.members.get(key)
        is_plain = isinstance(value, str | int)
        return fields.one_line(str(value))[:MAX_ID_CHARACTERS] if is_plain else ""

    def number(self, key: str) -> Decimal | None:
        return self.value(fields.number, key)

    def whole(self, key: str) -> int:
        """A whole number, such as a count of minor units. No value is nought."""
        return self.value(fields.whole_number, key) or 0

    def flag(self, key: str) -> bool:
        return self.text(key).lower() == "true"

    def unix_day(self, key: str, zone: tzinfo = UTC, *, before: bool = False) -> date | None:
        """`before` is for the end of a period, which is the first second that is not in it."""
        seconds = self.whole(key)
        if not 0 <= seconds < _LAST_SECOND:
            raise self.error(f"{key} {seconds} is not a time in seconds")
        return datetime.fromtimestamp(seconds - before, zone).date() if seconds else None

    def error(self, problem: str) -> InputError:
        return InputError(self.source, self.line, problem)
