"""A deterministic coreference resolver for English that needs no download.

It reads the turns in order and keeps a salience for each thing mentioned, which halves with every turn. A pronoun
goes to the most salient thing that agrees with it, and "the album" to the most salient thing that is an album.
"""

import re
from collections.abc import Iterator

from scoring.convqa.coreference import Discourse, Referent
from scoring.convqa.entities import EMPTY_NOUNS, WORKS, Entity, entity_of, name_of, topic_of
from scoring.convqa.phrases import Anaphor, Phrase, Word, anaphors, is_ordinary, noun_phrases, tagged
from scoring.qa import CANNOT_ANSWER

# What a mention adds to its entity's salience.
MENTIONED, NAMED, ASKED_FOR, PRONOUN, AFTER_PREPOSITION = 1.0, 1.0, 1.5, 2.0, -0.5
# Askers keep returning to the article's subject, so it starts this far ahead.
TOPIC_LEAD = 3.0
LONGEST_TEXT = 2000  # characters of one turn that are read
LONGEST_EVENT = 14  # words


class Rules:
    name = "rules:v1"

    def resolve(self, discourse: Discourse) -> list[Referent]:
        reading = Reading(discourse)
        for turn in discourse.history:
            reading.ask(turn.question)
            reading.hear(turn.answer)
        return reading.ask(discourse.question)


class Reading:
    """What a reader has in mind at one point of a dialogue."""

    def __init__(self, discourse: Discourse) -> None:
        self.topic = topic_of(discourse.title, discourse.background)
        self.entities = [self.topic] if self.topic else []
        self.names = frozenset(word for word in (self.topic.name if self.topic else ()) if not is_ordinary(word))
        self.wanted = ""  # the noun that the latest question asks for
        self.event = ""  # what the latest answer says happened
        self.asked_about: Entity | None = None  # a person whom the latest question is about, instead of the topic
        if not self.topic:
            self._read(discourse.background)
        if re.fullmatch(r"[A-Z][a-z]+( ([A-Z]\w+|of|the|and))* [A-Z][a-z]+", discourse.section):
            self._read(f'"{discourse.section}"')

    def ask(self, question: str) -> list[Referent]:
        for entity in self.entities:
            entity.salience /= 2
        self.wanted = ""
        found, mentioned = self._read(question)
        people = [each for each in mentioned if each.is_person and each.name and not any(map(is_ordinary, each.name))]
        self.asked_about = people[0] if people and self.topic not in mentioned else None
        self.wanted = _wanted(tagged(question[:LONGEST_TEXT], self.names))
        return found

    def hear(self, answer: str) -> None:
        self.event = ""
        if answer != CANNOT_ANSWER:
            self._read(answer)
            self.event = _event(answer, tagged(answer[:LONGEST_TEXT], self.names))

    def _read(self, text: str) -> tuple[list[Referent], list[Entity]]:
        """What the text refers to that it has not itself introduced, and all that it mentions."""
        words = tagged(text[:LONGEST_TEXT], self.names)
        pointing = {each.place: each for each in anaphors(text, words)}
        phrases = {each.place: each for each in noun_phrases(words)}
        found: list[Referent] = []
        mentioned: list[Entity] = []
        subject = None
        for place in sorted({*pointing, *phrases}):
            if anaphor := pointing.get(place):
                # In "Did he meet him?" they are two people.
                other = subject if anaphor.words[0].lower in ("him", "them") else None
                entity, end = self._antecedent(anaphor, other)
                if entity:
                    if entity not in mentioned:
                        found.append(Referent(anaphor.words[0].start, end, _worded(entity, anaphor)))
                    entity.salience += PRONOUN
                    mentioned.append(entity)
                    subject = entity if anaphor.words[0].lower in ("he", "they") else subject
                    if anaphor.wants == "noun":
                        continue
            if place in phrases and (entity := self._note(phrases[place], text, words)):
                mentioned.append(entity)
        return found, mentioned

    def _note(self, phrase: Phrase, text: str, words: list[Word]) -> Entity | None:
        name = name_of(phrase) if phrase.form != "common" else frozenset()
        entity = next((each for each in self.entities if name and name <= each.name), None)
        weight = MENTIONED + NAMED * bool(name)
        if entity is None:
            called = _called(phrase, words) if name else ""
            answers = bool(name and self.wanted and not called and _could_be(self.wanted, phrase, words))
            if not (entity := entity_of(phrase, text, words, self.wanted if answers else called)):
                return None
            self.entities.append(entity)
            if answers:
                weight, self.wanted = weight + ASKED_FOR, ""
            elif "there" in entity.pronouns and not entity.nouns:  # a place is mostly only the setting
                weight = MENTIONED
        entity.salience += weight + AFTER_PREPOSITION * (phrase.place > 0 and words[phrase.place - 1].role == "I")
        # Where a name is what has it, as in "Bryan's speech", the name is mentioned too.
        owner = {word.lower for word in phrase.words if word.role == "P"}
        return self.topic if self.topic and not name and owner and owner <= self.topic.name else entity

    def _antecedent(self, anaphor: Anaphor, other: Entity | None) -> tuple[Entity | None, int]:
        """Also gives where the anaphor ends, since "the band tour" may be "the band" and a verb."""
        end = anaphor.words[-1].end
        if anaphor.wants == "noun":
            return next(self._described(anaphor), (None, end))
        if anaphor.wants == "event":
            return Entity(self.event, frozenset()) if self.event else self._most_salient("it", None), end
        if self.asked_about and self.asked_about is not other and anaphor.wants in self.asked_about.pronouns:
            return self.asked_about, end
        return self._most_salient(anaphor.wants, other), end

    def _most_salient(self, pronoun: str, other: Entity | None) -> Entity | None:
        topic = self.topic
        fitting = [each for each in self.entities if pronoun in each.pronouns and each is not other]
        if pronoun in ("he", "she") and topic in fitting:
            return topic
        if pronoun in ("he", "she") and topic and topic.is_person and not (fitting or other):
            return topic  # the background's pronouns were about somebody else
        if topic and topic.is_person and pronoun == "they":
            fitting += [
                Entity(f"{topic.text} and {each.text}", frozenset(), salience=each.salience - MENTIONED / 4)
                for each in self.entities
                if each.is_person and each.name and each is not topic
            ]
        # A band is seldom "it", though it can be.
        lead = -TOPIC_LEAD if pronoun == "it" and topic and "they" in topic.pronouns else TOPIC_LEAD
        return max(fitting, key=lambda each: each.salience + lead * (each is topic), default=None)

    def _described(self, anaphor: Anaphor) -> Iterator[tuple[Entity, int]]:
        """Candidates for "the album", best first."""
        ranked = sorted(self.entities, key=lambda each: (not each.name, -each.salience))
        _, noun, *more = anaphor.words
        if more:
            compound = " ".join(word.lower for word in (noun, *more))
            yield from ((each, more[-1].end) for each in ranked if compound in each.text.lower())
        yield from ((each, noun.end) for each in ranked if each.name and each.is_a(noun.lower))
        if noun.lower in WORKS:  # a title is often given without saying what it is the title of
            yield from ((each, noun.end) for each in ranked if each.name and not each.nouns and each.pronouns == {"it"})
        yield from ((each, noun.end) for each in ranked if each.is_a(noun.lower))


def _worded(entity: Entity, anaphor: Anaphor) -> str:
    return f"in {entity.text}" if anaphor.wants == "there" else entity.text


def _wanted(question: list[Word]) -> str:
    if question and question[0].lower == "who":
        return "" if any(word.lower in ("play", "sign", "work") for word in question) else "person"
    heads = [each.words[-1] for each in noun_phrases(question) if each.form == "common"]
    noun = next((head.lower for head in heads if head.lower not in EMPTY_NOUNS), "")
    return noun.removesuffix("s") if noun.removesuffix("s") in WORKS else ""


def _could_be(noun: str, phrase: Phrase, words: list[Word]) -> bool:
    guess = entity_of(phrase, "", words, "")
    is_whole_answer = all(word in phrase.words or word.role in "xQ" for word in words)
    return guess is not None and (is_whole_answer or ("he" if noun == "person" else "it") in guess.pronouns)


def _called(phrase: Phrase, words: list[Word]) -> str:
    """The noun in "their album, Rio" or "a song called Rio"."""
    before = words[max(phrase.place - 3, 0) : phrase.place]
    while before and before[-1].lower in (",", "called", "titled", "entitled", "named"):
        before.pop()
    return before[-1].lower if before and before[-1].role == "N" and before[-1].lower not in EMPTY_NOUNS else ""


def _event(text: str, words: list[Word]) -> str:
    """An answer's first clause, from its subject on."""
    roles = "".join("," if word.text in ",.;:(" else word.role for word in words)
    clause = re.search(r"(?:^|(?<=[,x]))(?:R|D?[JPS]*[NP]+)x?V[^,]*", roles)
    if not clause:
        return ""
    kept = words[clause.start() : clause.end()][:LONGEST_EVENT]
    while kept[-1].role in "DIJx":
        kept.pop()
    return text[kept[0].start : kept[-1].end]
