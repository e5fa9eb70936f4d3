"""Writes passages and questions in the public layouts, with their answers or, for entrants, without.

Files come in pieces, so only one passage need be in memory at a time.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from typing import Any, Literal

from scoring.errors import InputError
from scoring.formats.labels import quoted
from scoring.formats.records import json_lines
from scoring.qa import CANNOT_ANSWER, SPAN_SEPARATOR, Answer, Format, Passage, Question, QuestionSet

Json = dict[str, Any]
# Gives the passages afresh, for a layout that has to look at them all before it can write the first.
Reader = Callable[[], Iterable[Passage]]
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")


def squad_json(
    passages: Iterable[Passage],
    version: Literal["1.1", "2.0"] = "2.0",
    *,
    answers: bool = True,
    simulated: bool = False,
) -> Iterator[str]:
    """Raises InputError if version 1.1 meets a question without an answer, which it can't hold."""

    def entry(question: Question) -> Json:
        fields: Json = {"id": question.id, "question": question.text}
        if not answers or question.withheld:
            return fields
        if version == "1.1" and not question.spans:
            raise InputError(f"The question {quoted(question.id)} has no answer. Write SQuAD 2.0, which allows that.")
        fields["answers"] = [_span(answer) for answer in question.spans]
        return fields if version == "1.1" else fields | {"is_impossible": not question.spans}

    head = _mark(simulated) | {"version": "1.1" if version == "1.1" else "v2.0"}
    yield from _ending_in_list(head, "data", _articles(passages, entry))
    yield "\n"


def quales_json(read: Reader, *, answers: bool = True, simulated: bool = False) -> Iterator[str]:
    """Ids are integers, as in the original files, if every one of them is a plain whole number."""
    numbered = all(_is_integer(question.id) for passage in read() for question in passage.questions)

    def entry(question: Question) -> Json:
        fields: Json = {"question": question.text, "id": int(question.id) if numbered else question.id}
        if not answers or question.withheld:
            return fields
        given = question.answers or (Answer(CANNOT_ANSWER),)
        return fields | {"answers": [_span(Answer("") if each.text == CANNOT_ANSWER else each) for each in given]}

    yield from _ending_in_list(_mark(simulated), "data", _articles(read(), entry))
    yield "\n"


def flat_lines(passages: Iterable[Passage], *, answers: bool = True, metadata: Json | None = None) -> Iterator[str]:
    """A Hugging Face row for each question. `metadata` is added to each, under that name."""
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
            if metadata:
                row["metadata"] = metadata
            yield from json_lines(list(row), [list(row.values())])


def in_own_layout(questions: QuestionSet, *, answers: bool = True) -> tuple[str, str]:
    """The suffix and text of a file in the layout that the questions came in, which scores as that one does."""
    suffix, pieces = in_layout(questions.format, lambda: questions.passages, answers=answers)
    return suffix, "".join(pieces)


def in_layout(layout: str, read: Reader, *, answers: bool = True, simulated: bool = False) -> tuple[str, Iterator[str]]:
    """The suffix and the pieces of a file. `layout` is a Format."""
    match layout:
        case Format.QUAC:
            return ".json", quac_json(read(), answers=answers, simulated=simulated)
        case Format.DROP:
            return ".json", drop_json(read(), answers=answers, simulated=simulated)
        case Format.MRQA:
            return ".jsonl", mrqa_lines(read(), answers=answers)
        case Format.FLAT:
            return ".jsonl", flat_lines(read(), answers=answers, metadata=_mark(simulated))
        case Format.QUALES:
            return ".json", quales_json(read, answers=answers, simulated=simulated)
        case Format.SQUAD_1 if all(each.spans or each.withheld for passage in read() for each in passage.questions):
            return ".json", squad_json(read(), "1.1", answers=answers, simulated=simulated)
        case _:
            return ".json", squad_json(read(), answers=answers, simulated=simulated)


def quac_json(passages: Iterable[Passage], *, answers: bool = True, simulated: bool = False) -> Iterator[str]:
    """QuAC's layout. Its scorer needs the dialogue acts, which are neutral if the source had none."""

    def paragraph(passage: Passage) -> Json:
        def span(answer: Answer) -> Json:
            return _span(Answer(CANNOT_ANSWER, len(passage.text) + 1) if answer.text == CANNOT_ANSWER else answer)

        def said(question: Question) -> Json:
            given = {"answers": [span(answer) for answer in question.answers or (Answer(CANNOT_ANSWER),)]}
            acts = {"yesno": question.yesno, "followup": question.followup}
            return given | acts | ({"orig_answer": span(question.original)} if question.original else {})

        context = f"{passage.text} {CANNOT_ANSWER}"
        return {"id": passage.id, "context": context, "qas": _entries(passage, "id", said, answers)}

    data = (
        {
            "title": each.article,
            "section_title": each.section,
            "background": each.background,
            "paragraphs": [paragraph(each)],
        }
        for each in passages
    )
    yield from _ending_in_list(_mark(simulated), "data", ([_dump(each)] for each in data))
    yield "\n"


def drop_json(passages: Iterable[Passage], *, answers: bool = True, simulated: bool = False) -> Iterator[str]:
    """DROP's layout. A date comes as a span, which DROP's scorer takes to be the same."""

    def entry(text: str) -> Json:
        number = text if _NUMBER.fullmatch(text) else ""
        spans = text.split(SPAN_SEPARATOR) if text and not number else []
        return {"number": number, "date": {"day": "", "month": "", "year": ""}, "spans": spans}

    def said(question: Question) -> Json:
        first, *others = [entry(answer.text) for answer in question.spans] or [entry("")]
        return {"answer": first, "validated_answers": others}

    members = (
        (each.id, {"passage": each.text, "qa_pairs": _entries(each, "query_id", said, answers)}) for each in passages
    )
    return json_object(chain(_mark(simulated).items(), members))


def mrqa_lines(passages: Iterable[Passage], *, answers: bool = True) -> Iterator[str]:
    """MRQA's layout, without tokens."""

    def said(question: Question) -> Json:
        detected = [
            {"text": each.text, "char_spans": [[each.start, each.start + len(each.text) - 1]]}
            for each in dict.fromkeys(question.spans)
            if each.start is not None
        ]
        return {"answers": [answer.text for answer in question.spans], "detected_answers": detected}

    header = {"dataset": "", "split": "dev" if answers else "test"}
    rows = ((passage.text, _entries(passage, "qid", said, answers)) for passage in passages)
    return chain(json_lines(["header"], [[header]]), json_lines(["context", "qas"], rows))


def json_object(members: Iterable[tuple[str, object]], separator: str = ", ") -> Iterator[str]:
    """One object with these keys and values, such as a file of predictions."""
    yield "{"
    for number, (key, value) in enumerate(members):
        yield f"{separator if number else ''}{_dump(key)}: {_dump(value)}"
    yield "}\n"


def _entries(passage: Passage, id_field: str, said: Callable[[Question], Json], answers: bool) -> list[Json]:
    return [
        {id_field: each.id, "question": each.text} | (said(each) if answers and not each.withheld else {})
        for each in passage.questions
    ]


def _articles(passages: Iterable[Passage], entry: Callable[[Question], Json]) -> Iterator[Iterator[str]]:
    for title, neighbours in groupby(passages, key=lambda passage: passage.article):
        paragraphs = ([_dump({"context": each.text, "qas": list(map(entry, each.questions))})] for each in neighbours)
        yield _ending_in_list({"title": title}, "paragraphs", paragraphs)


def _ending_in_list(head: Json, key: str, members: Iterable[Iterable[str]]) -> Iterator[str]:
    """An object whose last value is a list, of members that are each in pieces."""
    yield _dump(head | {key: []}).removesuffix("]}")
    for number, member in enumerate(members):
        if number:
            yield ", "
        yield from member
    yield "]}"


def _mark(simulated: bool) -> Json:
    """A rehearsal's file says what it is, whatever it is called later."""
    return {"simulated": True} if simulated else {}


def _span(answer: Answer) -> Json:
    return {
        "text": answer.text.replace(SPAN_SEPARATOR, " ") if answer.start is None else answer.text,
        "answer_start": -1 if answer.start is None else answer.start,
    }


def _is_integer(text: str) -> bool:
    # Longer numbers lose digits in JavaScript.
    return text.isascii() and text.isdecimal() and len(text) < 16 and str(int(text)) == text


def _dump(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
