"""What the rules read: a sentence from which each phrase is taken out as it is understood."""

import re
from collections.abc import Iterable

GAP = "|"  # stands where a phrase was, so that the words on its two sides don't join up
NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
NUMBERS |= {"seven": 7, "eight": 8, "nine": 9, "ten": 10, "eleven": 11, "twelve": 12}
AMOUNTS = NUMBERS | {"a": 1, "an": 1, "a couple of": 2, "a couple": 2, "a few": 3, "fifteen": 15, "twenty": 20}
AMOUNTS |= {"thirty": 30, "forty": 40, "forty-five": 45, "forty five": 45, "sixty": 60, "ninety": 90}
ORDINALS = {word: number for number, word in enumerate(["first", "second", "third", "fourth", "fifth"], 1)}
ORDINALS |= {"1st": 1, "2nd": 2, "3rd": 3, "4th": 4, "5th": 5}


def word_set(words: str) -> set[str]:
    return set(words.split())


def any_of(words: Iterable[str]) -> str:
    return "(?:" + "|".join(sorted(words, key=len, reverse=True)) + ")"


def whole(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text, re.IGNORECASE)


def opens(pattern: str, text: str) -> re.Match[str] | None:
    return re.match(rf"(?:{pattern})(?![\w-])", text, re.IGNORECASE)


def has(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(rf"(?<![\w'/:-])(?:{pattern})(?![\w/-])", text, re.IGNORECASE)


def joined(constraints: list[str]) -> str:
    return f"AND({', '.join(constraints)})" if len(constraints) > 1 else "".join(constraints) or "Event?()"


class Words:
    def __init__(self, text: str) -> None:
        self.text = text

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := has(pattern, self.text):
            self.text = f"{self.text[: found.start()]} {GAP} {self.text[found.end() :]}"
        return found
