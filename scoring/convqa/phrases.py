"""Finds the noun phrases of an English text, and the expressions in it that point back at something."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

TOKEN = re.compile(r"['’]s\b|(?:[A-Z]\.)+|(?:Mrs?|Dr|St|[JS]r|No)\.|\w+(?:[-&/]\w+|['’](?!s\b)\w+)*|[^\w\s]")
# One letter for each word lets a regular expression find the phrases: Determiner, adJective, Cardinal, Noun, Proper
# noun, pRonoun, Verb, preposItion, Wh-word, Quotation mark, poSsessive, and x for the rest.
ROLES = {"DT": "D", "PRP$": "D", "JJ": "J", "CD": "C", "NNP": "P", "NN": "N", "PRP": "R", "VB": "V", "MD": "V"}
ROLES |= {"IN": "I", "TO": "I", "W": "W"}
NOUN_PHRASE = re.compile(r"(?P<title>Q[^Q]{1,10}Q)|(?P<common>[DW]?(?:[JCP]|(?<=[NP])S)*N+)|(?P<name>D?J?P[PC]*)")
NAME_LINK = re.compile(r"of|the|de|del|la|van|von|der|&|of the|in the|on the|for the|and the")
PRONOUNS = {
    form: pronoun
    for pronoun, forms in {
        "he": "he him his",
        "she": "she her hers",
        "it": "it its",
        "they": "they them their theirs",
    }.items()
    for form in forms.split()
}
POINTERS = frozenset({"this", "that", "these", "those"})
EMPTY_IT = re.compile(
    r"\bit (?:\w+ )?(?:takes?|took|says?|mentions?|states?|tells?|lists?|seems?|true|possible|like to|like for)\b"
    r"|\bit (?:hard|difficult|easy|necessary|important) (?:to|for)\b|\b(?:makes?|made) it (?:to|big|into)\b"
    r"|\b(?:he|she|they) (?:do|did) it\b",
    re.IGNORECASE,
)
BE = frozenset({"is", "are", "was", "were", "be", "been", "'s", "isn't", "wasn't", "weren't"})
# Askers speak of the text itself, which nothing in it introduces.
TEXT_NOUNS = frozenset({"article", "section", "passage", "text", "page", "time", "name", "point"})


@dataclass(frozen=True)
class Word:
    text: str
    start: int
    end: int
    role: str
    plural: bool = False

    @property
    def lower(self) -> str:
        return self.text.lower()


@dataclass(frozen=True)
class Phrase:
    words: tuple[Word, ...]
    form: str  # title (in quotation marks), name or common
    place: int  # of its first word among the text's words


@dataclass(frozen=True)
class Anaphor:
    words: tuple[Word, ...]
    wants: str  # he, she, it, they, there, event, or noun for a phrase such as "the album"
    place: int


def tagged(text: str, names: frozenset[str] = frozenset()) -> list[Word]:
    """`names` holds words, in lower case, that are names however they are typed."""
    from textblob.en import parser  # it brings in SciPy, which web processes do without

    found = list(TOKEN.finditer(text))
    words: list[Word] = []
    for match, (_, tag) in zip(found, parser.find_tags([each[0] for each in found]), strict=True):
        word = Word(match[0], match.start(), match.end(), "x", tag in ("NNS", "NNPS"))
        words.append(replace(word, role="P" if word.lower in names else _role(word, tag, words[-1:])))
    for index in range(1, len(words)):
        before, after = words[index - 1], words[index + 1 : index + 2]
        # The lexicon knows only each word's commonest tag, and "the hit" or "their single" is not that.
        ends_phrase = not (after and after[0].role in "JNPC")
        if before.role == "D" and before.lower not in POINTERS | {"her"} and words[index].role in "VJ" and ends_phrase:
            words[index] = replace(words[index], role="N")
    return words


def _role(word: Word, tag: str, before: list[Word]) -> str:
    if word.text in ('"', "“", "”"):
        return "Q"
    if word.lower in ("'s", "’s"):
        return "S"
    if not word.text[0].isalnum() or word.lower in ("anything", "something", "anyone", "everything", "else"):
        return "x"
    if word.lower in PRONOUNS:
        return "D" if word.lower in ("his", "her", "its", "their") else "R"
    if word.lower in POINTERS or word.lower == "the":
        return "D"
    opens_sentence = not before or before[0].text in ".!?"
    if word.text[0].isupper() and not opens_sentence and word.text != "I":
        return "P"
    return next((role for start, role in ROLES.items() if tag.startswith(start)), "x")


def is_ordinary(word: str) -> bool:
    """Whether it is also an everyday word, as "Purple" is and "Reynolds" is not."""
    from textblob.en import lexicon

    return not lexicon.get(word.lower(), "NNP").startswith("NNP")


def noun_phrases(words: list[Word]) -> Iterator[Phrase]:
    for found in NOUN_PHRASE.finditer(_roles(words)):
        inside, form = words[found.start() : found.end()], found.lastgroup or ""
        if form != "title":
            yield Phrase(tuple(inside), form, found.start())
        elif inside[1].text[0].isupper():  # and otherwise a quotation
            title = tuple(word for word in inside[1:-1] if word.text not in ",.")
            yield Phrase(title or (inside[1],), form, found.start())


def _roles(words: list[Word]) -> str:
    """Small words between two names belong to them, as in "Wizard of Oz"."""
    roles = "".join(word.role for word in words)
    for gap in re.finditer(r"(?<=P)[^PQ]{1,2}(?=P)", roles):
        if NAME_LINK.fullmatch(" ".join(word.text for word in words[gap.start() : gap.end()])):
            roles = roles[: gap.start()] + "P" * len(gap[0]) + roles[gap.end() :]
    return roles


def anaphors(text: str, words: list[Word]) -> Iterator[Anaphor]:
    empty = [range(*found.span()) for found in EMPTY_IT.finditer(text)]
    roles = "".join(word.role for word in words)
    for place, word in enumerate(words):
        before = words[place - 1].lower if place else ""
        after = words[place + 1].lower if place + 1 < len(words) else ""
        described = re.match(r"DN+(?![PQ])", roles[place:]) if word.lower in POINTERS | {"the"} else None
        if word.lower in PRONOUNS:
            is_empty = word.lower == "it" and any(word.start in span for span in empty)
            if not is_empty and (word.lower, after) != ("their", "any"):  # a common slip for "there"
                yield Anaphor((word,), PRONOUNS[word.lower], place)
        elif described:
            end = place + described.end()
            if after not in TEXT_NOUNS and not (end < len(words) and words[end].lower == "of"):
                yield Anaphor(tuple(words[place:end]), "noun", place)
        elif word.lower == "there" and place and before not in BE and after not in BE | {"any", "a", "anything"}:
            yield Anaphor((word,), "there", place)
        elif word.lower in ("this", "that") and before in ("after", "before") and after in ("", "?", ".", ","):
            yield Anaphor((word,), "event", place)
        elif word.lower in POINTERS and _stands_alone(roles, place, before):
            yield Anaphor((word,), "it" if word.lower in ("this", "that") else "they", place)


def _stands_alone(roles: str, place: int, before: str) -> bool:
    """As in "Was that popular?", and not "the song that won", "that first album" or "Why did he do that?"."""
    return not re.match(r"D[JC]*[NP]|DR", roles[place:]) and (before in BE | {"did", "does"} or roles[place - 1] == "I")


def is_possessive(text: str, start: int, end: int) -> bool:
    form = text[start:end].lower()
    if form != "her":
        return form in ("his", "hers", "its", "their", "theirs")
    return bool(re.match(r"[JC]*[NPQ]", "".join(word.role for word in tagged(text) if word.start >= end)))
