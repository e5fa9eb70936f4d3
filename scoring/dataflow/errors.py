"""The two ways in which a program ends early."""

from typing import Literal

ErrorKind = Literal["syntax", "unknown", "argument", "limit"]


class ProgramError(Exception):
    """The program is at fault, so its turn changes nothing. `span` is in code points of the program."""

    def __init__(self, kind: ErrorKind, message: str, span: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.kind, self.message, self.span = kind, message, span


class Stop(Exception):
    """The program is sound, but the request can't be met. The message is the agent's reply."""
