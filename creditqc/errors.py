"""The two kinds of fault that are the user's to fix."""


class SetupError(Exception):
    """Wrong usage or set-up. Nothing can go on; the message is a line or two, with the remedy."""


class InputError(Exception):
    """A fault in one input. Its memo ends `unchecked`, and the others go on."""

    def __init__(self, file: str, line: int, problem: str) -> None:
        super().__init__(f"{file}:{line}: {problem}")
