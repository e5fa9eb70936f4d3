"""Compares two people's answers, or a person's and a model's. Empty text stands for "not in the text"."""

import re
import unicodedata
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from typing import Literal

from scoring.metrics.overlap import words

# The first two are the published scorers' rules. The third drops no articles, and also suits scripts without spaces.
Matching = Literal["squad", "quales", "any-language"]

# Thai, Lao, Tibetan, Burmese, Khmer, kana and Chinese characters.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
_TOKEN = re.compile(f"[{_UNSPACED}]|[^\\s{_UNSPACED}]+")


def tokens(text: str, rule: Matching) -> list[str]:
    if rule != "any-language":
        return words(text, rule)
    folded = unicodedata.normalize("NFKC", text).casefold()
    return _TOKEN.findall("".join(each for each in folded if not unicodedata.category(each).startswith("P")))


def same(first: str, second: str, rule: Matching) -> bool:
    return bool(first) == bool(second) and tokens(first, rule) == tokens(second, rule)


def overlap(first: str, second: str, rule: Matching) -> Fraction:
    """F1 in percent, exactly: in floats, some answers at exactly 40% come out just above it."""
    one, other = Counter(tokens(first, rule)), Counter(tokens(second, rule))
    if not one or not other:
        return Fraction(100 * same(first, second, rule))
    return Fraction(200 * (one & other).total(), one.total() + other.total())


def above(f1: Fraction, threshold: Decimal) -> bool:
    return f1 > Fraction(threshold)


def wording(question: str) -> str:
    """Equal for questions that differ only in case, spacing or punctuation. Empty if it has no letter or digit."""
    folded = unicodedata.normalize("NFKC", question).casefold()
    kept = "".join(each for each in folded if unicodedata.category(each)[0] in "LMN")
    return kept if any(each.isalnum() for each in kept) else ""


def mostly_unspaced(text: str) -> bool:
    return 2 * len(re.findall(f"[{_UNSPACED}]", text)) > sum(each.isalpha() for each in text)
