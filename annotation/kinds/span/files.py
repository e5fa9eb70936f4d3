"""A span study's questions with their gold answers, as files."""

import string
from collections import defaultdict
from dataclasses import replace

from annotation.kinds.passages.material import stored_passages
from annotation.kinds.passages.releases import marked
from annotation.kinds.span.definition import SpanDefinition
from annotation.kinds.span.record import cases
from annotation.models import Study
from scoring import qa
from scoring.errors import InputError
from scoring.formats.question_writer import flat_lines, quales_json, squad_json
from scoring.questions.spans import occurrences

DOWNLOADS = {
    "quales.json": "Questions and gold answers, in the QuALES layout",
    "squad-2.json": "Questions and gold answers, as SQuAD 2.0",
    "questions.jsonl": "Questions and gold answers, as flat JSON Lines",
}


def gold_passages(definition: SpanDefinition, study: Study) -> list[qa.Passage]:
    """Without the questions that were dropped, or that have no answer of any kind yet."""
    asked = defaultdict(list)
    for case in cases(study, definition.matching):
        if (gold := case.gold) is not None:
            asked[case.question.item.passage_id].append(qa.Question(case.question.key, case.question.text, gold))
    if not asked:
        raise InputError("No question has been answered yet. Wait until someone has finished a passage.")
    return [replace(each, questions=tuple(asked[pk])) for pk, each in stored_passages(study).items() if pk in asked]


def download(definition: SpanDefinition, study: Study, name: str) -> bytes:
    passages = gold_passages(definition, study)
    if name == "quales.json":
        return marked(study, quales_json(passages))
    passages = list(map(_spans_only, passages))
    if name == "questions.jsonl":
        metadata = {question.id: {"simulated": study.simulated} for each in passages for question in each.questions}
        return "".join(flat_lines(passages, metadata=metadata)).encode()
    return marked(study, squad_json(passages))


def _spans_only(passage: qa.Passage) -> qa.Passage:
    """A data file may have answers that aren't in its passage. QuALES puts up with those, but SQuAD's tools don't."""
    questions = []
    for question in passage.questions:
        spans = tuple(filter(None, (_placed(answer, passage.text) for answer in question.spans)))
        if spans or not question.spans:
            questions.append(replace(question, answers=spans))
    return replace(passage, questions=tuple(questions))


def _placed(answer: qa.Answer, passage: str) -> qa.Answer | None:
    if answer.start is not None:
        return answer
    words = answer.text.strip(string.punctuation + string.whitespace)
    return next((qa.Answer(*span) for span in occurrences(passage, words)), None) if words.strip() else None
