"""A resolver that asks a chat model what each expression in the question refers to.

One short question for each expression suits small models too, as none has to keep to a format. A reply counts only
if the conversation holds its words.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from scoring.convqa.coreference import FUNCTION_WORDS, Discourse, Referent, content_words
from scoring.convqa.phrases import anaphors, tagged
from scoring.qa import CANNOT_ANSWER
from scoring.systems.base import ChatModel, EmptyReply, Message
from scoring.systems.replies import WRAPPING

LONGEST_ANTECEDENT = 15  # words
MOST_CALLS = 6  # for one question
PREAMBLE = re.compile(r"^.*\b(?:refers? to|referring to|answer:)\s*", re.IGNORECASE)


@dataclass(frozen=True)
class ChatResolver:
    model: ChatModel
    name: str

    def resolve(self, discourse: Discourse) -> Iterator[Referent]:
        question = discourse.question
        seen = content_words(f"{discourse.title} {discourse.section} {discourse.before_question()}")
        for anaphor in list(anaphors(question, tagged(question)))[:MOST_CALLS]:
            # The second noun of "Did the band tour?" is a verb, and the rewrite has to keep it.
            start, end = anaphor.words[0].start, anaphor.words[:2][-1].end
            said = self._ask(discourse, question[start:end])
            words = content_words(said) - FUNCTION_WORDS
            is_named_here = anaphor.wants != "noun" and words & content_words(question[:start])
            if words and words <= seen and not is_named_here and len(said.split()) <= LONGEST_ANTECEDENT:
                needs_preposition = anaphor.wants == "there" and said.split()[0].lower() not in ("in", "at")
                yield Referent(start, end, f"in {said}" if needs_preposition else said)

    def _ask(self, discourse: Discourse, mention: str) -> str:
        try:
            reply = self.model.complete([Message("user", _prompt(discourse, mention))])
        except EmptyReply:
            return ""
        said = PREAMBLE.sub("", reply.strip().partition("\n")[0]).strip(WRAPPING + ".,")
        return "" if said.lower() == "none" else re.sub(r"['’]s$", "", said)


def _prompt(discourse: Discourse, mention: str) -> str:
    parts = {"Topic": discourse.title, "Background": discourse.background, "Section": discourse.section}
    lines = [f"{label}: {text}" for label, text in parts.items() if text]
    for turn in discourse.history:
        answer = "I cannot say." if turn.answer == CANNOT_ANSWER else turn.answer
        lines += [f"Student: {turn.question}", f"Teacher: {answer}"]
    lines.append(f"Student: {discourse.question}")
    request = (
        f'In the last question, "{discourse.question}", who or what does "{mention}" refer to? Reply with only the '
        "name or phrase, copied from the text above, or with NONE if it refers to nothing there."
    )
    return "\n".join([*lines, "", request])
