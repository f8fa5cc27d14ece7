"""A memo's attachments: those that its lines name, and the files that bear its number."""

import hashlib
import os
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from creditqc.domain.memo import Attachment, Memo, digest
from creditqc.domain.text import tidy
from creditqc.importers.filing import Filing
from creditqc.importers.importer import FindEvidence, some_of

UNFILED = "Attachments that belong to no memo that was checked"

_CLUTTER = ("thumbs.db", "desktop.ini")
_NEARLY_ALL = 0.9
_LINK = "it is a link, which is not followed; put the file itself in the attachments folder"


class AttachmentFolder:
    """A name is only ever looked up here, never joined to a path, so none can lead outside."""

    def __init__(self, folder: Path, filing: Filing) -> None:
        self.originals: dict[str, Path] = {}
        self._root = folder.resolve()
        self._paths: dict[str, Path] = {}  # by label, as in attachments/CN-1/email.eml
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_memo: dict[str, list[str]] = defaultdict(list)
        self._digests: dict[str, str | None] = {}
        self._why_unfiled: dict[str, str] = {}
        self._files = self._numbered = 0
        for path in sorted(folder.rglob("*")):
            if not _is_open_folder(path):
                inner = path.relative_to(folder)
                label = tidy(f"{folder.name}/{inner.as_posix()}")
                self._paths[label] = path
                for name in dict.fromkeys((inner, inner.with_suffix(""))):
                    self._by_name[_key(name.as_posix())].append(label)
                if not _is_clutter(label):
                    owners, self._why_unfiled[label] = filing.of(inner.parts)
                    self._files, self._numbered = self._files + 1, self._numbered + bool(owners)
                    for memo_id in owners:
                        self._by_memo[memo_id].append(label)

    @property
    def is_filed_by_number(self) -> bool:
        """Whether nearly all its files bear a memo's number, so that a memo's own would too."""
        return self._numbered > _NEARLY_ALL * self._files

    def named(self, name: str) -> Attachment | None:
        """The file of that name, in any case and with or without its ending."""
        labels = self._by_name.get(_key(name), [])
        labels = [label for label in labels if label.endswith(f"/{name}")] or labels
        if not labels:
            return None
        found = self._attachment(name, labels[0])
        return replace(found, problem="several files have that name") if len(labels) > 1 else found

    def of_memo(self, memo_id: str) -> list[Attachment]:
        labels = self._by_memo.get(memo_id, [])
        return [self._attachment(label.partition("/")[2], label) for label in labels]

    def notices(self, unread_memos: Collection[str]) -> Iterator[str]:
        """Of the files that no memo took, and that bear the number of none that was not read."""
        owned = {label for memo_id in unread_memos for label in self._by_memo.get(memo_id, ())}
        owned.update(self._digests)
        by_cause = defaultdict(list)
        for label, cause in self._why_unfiled.items():
            if label not in owned:
                by_cause[cause].append(label)
        for cause, labels in by_cause.items():
            yield f"{UNFILED}, because {cause}: {some_of(labels)}."

    def _attachment(self, name: str, label: str) -> Attachment:
        path = self._paths[label]
        if label not in self._digests:
            self._digests[label] = _file_digest(path, self._root)
        if (found := self._digests[label]) is None:
            problem = _LINK if path.is_symlink() else "it cannot be opened"
            return Attachment(id=name, problem=problem, file=label, file_digest=digest(path.name))
        self.originals[found] = path
        return Attachment(id=name, file=label, file_digest=found)


def attach(memo: Memo, rows: FindEvidence | None, folders: Sequence[AttachmentFolder]) -> Memo:
    """`folders` has the nearest first. Raises InputError if a row of evidence is bad."""
    attachments = {attachment.id: attachment for attachment in memo.attachments}
    names = dict.fromkeys(name for line in memo.lines for name in line.evidence or ())
    for name in names:
        if name not in attachments and (found := next(_called(name, memo, rows, folders), None)):
            attachments[name] = found
    # A file that one line names is that line's. The others speak for the whole memo.
    named = {attachment.file for attachment in attachments.values()}
    numbered = {
        found.id: found
        for folder in reversed(folders)
        for found in folder.of_memo(memo.id)
        if found.file not in named and found.id not in attachments
    }
    if not numbered:
        if any(folder.is_filed_by_number for folder in folders):  # so this memo has none
            lines = tuple(replace(line, evidence=line.evidence or ()) for line in memo.lines)
            memo = replace(memo, lines=lines)
        return replace(memo, attachments=tuple(attachments.values()))
    return replace(
        memo,
        attachments=(*attachments.values(), *numbered.values()),
        lines=tuple(replace(x, evidence=(*(x.evidence or ()), *numbered)) for x in memo.lines),
        assumptions=(*memo.assumptions, f"Found by the memo's number: {', '.join(numbered)}."),
    )


def _called(
    name: str, memo: Memo, rows: FindEvidence | None, folders: Sequence[AttachmentFolder]
) -> Iterator[Attachment]:
    if rows and (row := rows(memo.id, name)):
        yield row
    for folder in folders:
        if file := folder.named(f"{memo.id}/{name}") or folder.named(name):
            yield replace(file, id=name)


def _key(name: str) -> str:
    path = unicodedata.normalize("NFC", " ".join(name.split())).replace("\\", "/").casefold()
    return path.removeprefix("./").removeprefix("attachments/")


def _is_clutter(label: str) -> bool:
    return "/." in label or "/~$" in label or label.casefold().endswith(_CLUTTER)


def _is_open_folder(path: Path) -> bool:
    """Any other folder may hide files, so it counts as an attachment that cannot be opened."""
    return path.is_dir() and not path.is_symlink() and os.access(path, os.R_OK | os.X_OK)


def _file_digest(path: Path, root: Path) -> str | None:
    with suppress(OSError):
        if path.is_file() and path.resolve().is_relative_to(root):
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None
