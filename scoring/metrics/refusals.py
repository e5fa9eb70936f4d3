"""Finds answers that decline in words, which the published scorers count as wrong answers."""

import re
from collections.abc import Mapping

from scoring.formats.labels import fold
from scoring.qa import CANNOT_ANSWER, QuestionSet

_DECLINES = re.compile(
    r"\W*(?:cannot ?answer|can't answer|unanswerable|not answerable|impossible|no[ _-]?answer|unknown|none|null|n/a"
    r"|i (?:don't|do not) know|not (?:in the (?:text|passage|context)|mentioned|found|stated)"
    r"|sin respuesta|no hay respuesta|no (?:lo )?sé|no se puede responder)\W*"
)


def declining_in_words(questions: QuestionSet, texts: Mapping[str, str]) -> list[str]:
    """Each such answer, unless it is the question's right answer."""
    return [
        text
        for _, question in questions.questions()
        if _DECLINES.fullmatch(plain := fold(text := texts.get(question.id, "")).replace("’", "'"))
        and plain not in {fold(answer.text) for answer in question.answers if answer.text != CANNOT_ANSWER}
    ]
