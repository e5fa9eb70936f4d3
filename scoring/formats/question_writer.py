"""Writes passages and questions in the public layouts, with their answers or, for entrants, without."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, Literal

from scoring.errors import InputError
from scoring.formats.labels import quoted
from scoring.formats.records import json_lines
from scoring.qa import CANNOT_ANSWER, SPAN_SEPARATOR, Answer, Passage, Question

Json = dict[str, Any]


def squad_json(passages: Sequence[Passage], version: Literal["1.1", "2.0"] = "2.0", *, answers: bool = True) -> str:
    """Raises InputError if version 1.1 meets a question without an answer, which it can't hold."""

    def entry(question: Question) -> Json:
        fields: Json = {"id": question.id, "question": question.text}
        if not answers or question.withheld:
            return fields
        if version == "1.1" and not question.spans:
            raise InputError(f"The question {quoted(question.id)} has no answer. Write SQuAD 2.0, which allows that.")
        fields["answers"] = [_span(answer) for answer in question.spans]
        return fields if version == "1.1" else fields | {"is_impossible": not question.spans}

    return _dump({"version": "1.1" if version == "1.1" else "v2.0", "data": _articles(passages, entry)})


def quales_json(passages: Sequence[Passage], *, answers: bool = True) -> str:
    """Ids are integers, as in the original files, if every one of them is a plain whole number."""
    numbered = all(_is_integer(question.id) for passage in passages for question in passage.questions)

    def entry(question: Question) -> Json:
        fields: Json = {"question": question.text, "id": int(question.id) if numbered else question.id}
        if not answers or question.withheld:
            return fields
        given = question.answers or (Answer(CANNOT_ANSWER),)
        return fields | {"answers": [_span(Answer("") if each.text == CANNOT_ANSWER else each) for each in given]}

    return _dump({"data": _articles(passages, entry)})


def flat_lines(
    passages: Sequence[Passage], *, answers: bool = True, metadata: Mapping[str, Json] | None = None
) -> Iterator[str]:
    """A Hugging Face row for each question. `metadata` holds, by question id, an object to add under that name."""
    for passage in passages:
        for question in passage.questions:
            row: Json = {
                "id": question.id,
                "title": passage.article,
                "context": passage.text,
                "question": question.text,
            }
            if answers and not question.withheld:
                spans = [_span(answer) for answer in question.spans]
                row["answers"] = {field: [span[field] for span in spans] for field in ("text", "answer_start")}
            if metadata is not None:
                row["metadata"] = metadata.get(question.id, {})
            yield from json_lines(list(row), [list(row.values())])


def quac_questions(passages: Sequence[Passage]) -> str:
    """QuAC's layout, without answers or dialogue acts."""
    data = [
        {
            "title": passage.article,
            "section_title": passage.section,
            "background": passage.background,
            "paragraphs": [
                {"id": passage.id, "context": f"{passage.text} {CANNOT_ANSWER}", "qas": _bare(passage, "id")}
            ],
        }
        for passage in passages
    ]
    return _dump({"data": data})


def drop_questions(passages: Sequence[Passage]) -> str:
    """DROP's layout, without answers."""
    return _dump({each.id: {"passage": each.text, "qa_pairs": _bare(each, "query_id")} for each in passages})


def mrqa_questions(passages: Sequence[Passage]) -> str:
    """MRQA's layout, without answers or tokens."""
    rows = ((passage.text, _bare(passage, "qid")) for passage in passages)
    return "".join(
        [*json_lines(["header"], [[{"dataset": "", "split": "test"}]]), *json_lines(["context", "qas"], rows)]
    )


def _bare(passage: Passage, id_field: str) -> list[Json]:
    return [{id_field: question.id, "question": question.text} for question in passage.questions]


def _articles(passages: Sequence[Passage], entry: Callable[[Question], Json]) -> list[Json]:
    return [
        {
            "title": title,
            "paragraphs": [{"context": each.text, "qas": list(map(entry, each.questions))} for each in neighbours],
        }
        for title, neighbours in groupby(passages, key=lambda passage: passage.article)
    ]


def _span(answer: Answer) -> Json:
    return {
        "text": answer.text.replace(SPAN_SEPARATOR, " ") if answer.start is None else answer.text,
        "answer_start": -1 if answer.start is None else answer.start,
    }


def _is_integer(text: str) -> bool:
    # Longer numbers lose digits in JavaScript.
    return text.isascii() and text.isdecimal() and len(text) < 16 and str(int(text)) == text


def _dump(document: Json) -> str:
    return json.dumps(document, ensure_ascii=False) + "\n"
