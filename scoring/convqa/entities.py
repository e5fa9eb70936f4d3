"""What the things that a dialogue mentions are, as far as their wording tells."""

import re
from collections import Counter
from dataclasses import dataclass, field

from scoring.convqa.phrases import BE, PRONOUNS, Phrase, Word, is_ordinary, noun_phrases, tagged


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


MEN = _words("man boy father dad husband son brother uncle grandfather nephew boyfriend king prince emperor")
WOMEN = _words("woman girl mother mom wife daughter sister aunt grandmother niece girlfriend queen princess actress")
PEOPLE = _words(
    """person child friend partner spouse cousin member singer vocalist guitarist bassist drummer musician artist actor
    producer director writer author poet composer manager coach player teacher student leader president senator governor
    minister general opponent rival mentor lawyer judge doctor founder wrestler successor"""
)
BANDS = _words("band group duo trio quartet act")
GROUPS = BANDS | _words(
    """team club company label records party army navy government family school college university church court union
    committee council police orchestra network studio tribe people"""
)
KINDS_OF_WORK = (
    _words("album record lp ep cd release"),
    _words("song single track hit"),
    _words("film movie picture comedy"),
    _words("book novel memoir autobiography"),
    _words("show series sitcom program programme"),
    _words("play musical opera"),
)
WORKS = frozenset().union(*KINDS_OF_WORK)
SYNONYMS = (*KINDS_OF_WORK, BANDS, _words("team club"), _words("school college university"))
TIMES = _words(
    """january february march april may june july august september october november december monday tuesday wednesday
    thursday friday saturday sunday year years month months week weeks day days time times age summer winter spring"""
)
# Nobody asks about these as "it".
EMPTY_NOUNS = TIMES | _words("article section aspects aspect information name names title kind type thing things fact")
PLACE_WORDS = _words("in at near from to")


@dataclass(eq=False)
class Entity:
    text: str
    pronouns: frozenset[str]  # which of he, she, it, they and there can stand for it
    nouns: set[str] = field(default_factory=set)  # what it has been called, such as "album"
    name: frozenset[str] = frozenset()  # its name's words, in lower case
    salience: float = 0

    def is_a(self, noun: str) -> bool:
        return bool(self.nouns & next((alike for alike in SYNONYMS if noun in alike), {noun}))


def topic_of(title: str, background: str) -> Entity | None:
    """What the article is about. Its background's first sentence and pronouns tell what kind of thing that is."""
    text = re.sub(r"\s*\([^()]*\)$", "", title.strip())
    if not text:
        return None
    words = tagged(background[:2000])
    verb = next((place for place, word in enumerate(words) if word.lower in BE), len(words))
    noun = next((each.words[-1].lower for each in noun_phrases(words[verb:]) if each.form == "common"), "")
    used = Counter(PRONOUNS[word.lower] for word in words if word.lower in PRONOUNS)
    has_dates = re.search(r"\(.*\b(born|\d{3,4}\)|\d{4} ?[-–])", background[: words[verb - 1].end] if verb else "")
    if not has_dates and (noun in GROUPS or (verb < len(words) and words[verb].lower in ("are", "were"))):
        pronouns = {"they", "it"}
    elif noun not in WORKS and used["he"] != used["she"] and used["he"] + used["she"] > used["it"]:
        pronouns = {max(("he", "she"), key=used.__getitem__)}
    elif has_dates or noun in PEOPLE:
        pronouns = {"he", "she"}
    else:
        pronouns = {"it", "they"} if noun else {"he", "she", "it", "they"}
    # A background opens with the name in full, and that may differ from the title.
    opening = re.split(r"[(,]", background[: words[verb - 1].end] if verb else "")[0].split()
    aliases = opening if all(not word[0].islower() for word in opening) else []
    name = frozenset(re.findall(r"\w+", " ".join([text, *aliases]).lower())) - {"the", "of", "and"}
    return Entity(text, frozenset(pronouns), {noun} - {""}, name)


def name_of(phrase: Phrase) -> frozenset[str]:
    parts = [word.lower for word in phrase.words if word.role != "D" or phrase.form == "title"]
    return frozenset(re.findall(r"\w+", " ".join(parts))) - {"the", "of", "and"}


def entity_of(phrase: Phrase, text: str, words: list[Word], called: str) -> Entity | None:
    """`called` is the noun that a name stands beside or answers to, if any."""
    first, last = phrase.words[0], phrase.words[-1]
    wording = text[first.start : last.end]
    if phrase.form == "common":
        if last.lower in EMPTY_NOUNS:
            return None
        if first.lower in ("a", "an") or first.role == "W":
            wording = "the" + text[first.end : last.end]
        pronouns = {"they"} if last.plural else _pronouns_for(last.lower)
        return Entity(wording + _complement(phrase, text, words), frozenset(pronouns), {last.lower})
    if phrase.form == "title":
        return Entity(f'"{wording}"', frozenset({"it"}), {called} - {""}, name_of(phrase))
    if any(word.lower in TIMES for word in phrase.words[:2]) and all(word.role != "D" for word in phrase.words):
        return None
    before = words[phrase.place - 1].lower if phrase.place else ""
    nouns = {called, last.lower if last.lower in GROUPS | WORKS or first.lower == "the" else ""} - {""}
    pronouns = _pronouns_for(called) if called else _guessed_pronouns(phrase, before)
    return Entity(
        wording, frozenset(pronouns | ({"there"} if before in PLACE_WORDS else set())), nouns, name_of(phrase)
    )


def _pronouns_for(noun: str) -> set[str]:
    kinds = ((MEN, {"he"}), (WOMEN, {"she"}), (PEOPLE, {"he", "she"}), (GROUPS, {"it", "they"}))
    return next((pronouns for nouns, pronouns in kinds if noun in nouns), {"it"})


def _guessed_pronouns(phrase: Phrase, before: str) -> set[str]:
    first, last = phrase.words[0], phrase.words[-1]
    if last.lower in GROUPS:
        return {"it", "they"}
    if first.lower == "the":
        return {"it", "they"} if last.lower.endswith("s") else {"it"}
    if before in ("in", "at", "on", "near") or len(phrase.words) > 3 or any(each.role != "P" for each in phrase.words):
        return {"it"}
    unusual = [not is_ordinary(word.text) for word in phrase.words]
    if not any(unusual):
        return {"it"}
    return {"he", "she"} if len(unusual) > 1 else {"he", "she", "it"}


def _complement(phrase: Phrase, text: str, words: list[Word]) -> str:
    """What follows a noun and tells which one is meant, as in "a scholarship to Yale"."""
    rest = words[phrase.place + len(phrase.words) :]
    found = re.match(r"ID?P+(?![NS])", "".join(word.role for word in rest))
    if not found or rest[0].lower not in ("of", "to", "for", "with", "against"):
        return ""
    return text[phrase.words[-1].end : rest[found.end() - 1].end]
