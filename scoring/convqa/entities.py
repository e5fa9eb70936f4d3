"""What the things that a dialogue mentions are, as far as their wording tells."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import takewhile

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
    _words("album record lp ep cd"),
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
PLACE_WORDS = _words("in at near from to between")


@dataclass(eq=False)
class Entity:
    text: str
    pronouns: frozenset[str]  # which of he, she, it, they and there can stand for it
    nouns: set[str] = field(default_factory=set)  # what it has been called, such as "album"
    name: frozenset[str] = frozenset()  # its name's words, in lower case
    salience: float = 0

    @property
    def is_person(self) -> bool:
        return self.pronouns - {"there"} <= {"he", "she"}

    def is_a(self, noun: str) -> bool:
        alike = next((words for words in SYNONYMS if noun in words), {noun})
        return bool(self.nouns & alike) or self.text.lower().rstrip('"').endswith(f" {noun}")


def topic_of(title: str, background: str) -> Entity | None:
    """What the article is about. Its background's first sentence and pronouns tell what kind of thing that is."""
    text = re.sub(r"\s*\([^()]*\)$", "", title.strip())
    if not text:
        return None
    words = tagged(background[:2000])
    sentence = list(takewhile(lambda word: word.text != ".", words))
    verb = next((place for place, word in enumerate(sentence) if word.lower in BE), 0)
    subject = background[: words[verb].start] if verb else ""
    predicate = list(takewhile(lambda word: word.role not in "IW", sentence[verb + 1 :] if verb else []))
    nouns = {each.words[-1].lower for each in noun_phrases(predicate) if each.form == "common"}
    used = Counter(PRONOUNS[word.lower] for word in words if word.lower in PRONOUNS)
    person = {max(("he", "she"), key=used.__getitem__)} if used["he"] != used["she"] else {"he", "she"}
    if nouns & PEOPLE or re.search(r"\(.*\b(born|\d{3,4}\)|\d{4} ?[-–])", subject):
        pronouns = person
    elif nouns & GROUPS or (verb and words[verb].lower in ("are", "were")):
        pronouns = {"they", "it"}
    elif nouns & WORKS:
        pronouns = {"it"}
    else:
        pronouns = person if used["he"] + used["she"] > used["it"] + used["they"] else person | {"it", "they"}
    # A background opens with the name in full, and that may differ from the title.
    opening = re.split(r"[(,]", subject)[0].split()
    aliases = opening if all(not word[0].islower() for word in opening) else []
    return Entity(text, frozenset(pronouns), nouns, _name_words([text, *aliases]))


def _name_words(parts: list[str]) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", " ".join(parts).lower())) - {"the", "of", "and"}


def name_of(phrase: Phrase) -> frozenset[str]:
    return _name_words([word.text for word in phrase.words if word.role != "D" or phrase.form == "title"])


def entity_of(phrase: Phrase, text: str, words: list[Word], called: str) -> Entity | None:
    """`called` is the noun that a name stands beside or answers to, if any."""
    first, last = phrase.words[0], phrase.words[-1]
    wording = text[first.start : last.end]
    if phrase.form == "common":
        if last.lower in EMPTY_NOUNS:
            return None
        if first.lower in ("a", "an", "the") or first.role == "W":
            wording = "the" + text[first.end : last.end]
        pronouns = {"they"} if last.plural else _pronouns_for(last.lower)
        return Entity(wording + _complement(phrase, text, words), frozenset(pronouns), {last.lower})
    if phrase.form == "title":
        return Entity(f'"{wording}"', frozenset({"it"}), {called} - {""}, name_of(phrase))
    if first.lower == "no." or (first.role != "D" and any(word.lower in TIMES for word in phrase.words[:2])):
        return None
    before = words[phrase.place - 1].lower if phrase.place else ""
    nouns = {called, last.lower if last.lower in GROUPS | WORKS else ""} - {""}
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
    return {"he", "she"} if len(unusual) > 1 or phrase.place == 0 else {"he", "she", "it"}


def _complement(phrase: Phrase, text: str, words: list[Word]) -> str:
    """What follows a noun and tells which one is meant, as in "a scholarship to Yale"."""
    rest = words[phrase.place + len(phrase.words) :]
    found = re.match(r"ID?P+(?![NS])", "".join(word.role for word in rest))
    if not found or rest[0].lower not in ("of", "to", "for", "with", "against"):
        return ""
    return text[phrase.words[-1].end : rest[found.end() - 1].end]
