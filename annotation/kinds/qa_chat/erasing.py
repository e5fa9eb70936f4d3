"""Takes a person's questions out of the side-by-side studies that were made of their conversations."""

import json
from collections import defaultdict
from typing import Any

from django.db.models import Q

from annotation import blobs
from annotation.batches import Batches
from annotation.kinds.qa_chat.new_studies import PAIRINGS
from annotation.models import Enrolment, Output, SourceFile, Study, Turn

ERASED = "[erased]"
Questions = list[list[str]]  # of each of their conversations


def blank_in_comparisons(enrolment: Enrolment) -> None:
    """Votes on those conversations are other people's work, and stay. No more are asked for."""
    by_conversation = defaultdict(list)
    turns = Turn.objects.filter(conversation__assignment__enrolment=enrolment).order_by("number")
    for conversation, question in turns.values_list("conversation", "question"):
        by_conversation[conversation].append(question.strip())
    if not (asked := list(by_conversation.values())):
        return
    for file in SourceFile.objects.filter(study__project=enrolment.study.project, name=PAIRINGS):
        if b'"asker of ' in (content := file.blob.read()):  # as only new_studies writes it
            _blank_outputs(file.study, asked)
            _blank_file(file, content, asked)


def _blank_outputs(study: Study, asked: Questions) -> None:
    batches = Batches()
    for output in Output.objects.filter(item__dataset=study.dataset_id or 0):
        if _blank(output.conversation, asked):
            for question in (output.masked or [])[-2::-2]:
                question["text"] = ERASED
            with batches.turn():
                output.save(update_fields=["conversation", "masked"])
                study.tasks.filter(Q(first=output) | Q(second=output), item=output.item_id).update(open_slots=0)


def _blank_file(file: SourceFile, content: bytes, asked: Questions) -> None:
    pairings = [json.loads(line) for line in content.splitlines()]
    if sum(_blank(side["dialogue"], asked) for pairing in pairings for side in pairing["dialogue_dicts"]):
        lines = "".join(json.dumps(pairing, ensure_ascii=False) + "\n" for pairing in pairings)
        SourceFile.objects.filter(pk=file.pk).update(blob=blobs.store(lines.encode()))
        blobs.release([file.blob_id])


def _blank(lines: list[dict[str, Any]], asked: Questions) -> bool:
    """Whether the conversation was theirs. It ends with an answer, and every second line before that is a question."""
    questions = lines[-2::-2][::-1]
    if [line["text"].strip() for line in questions] not in asked:
        return False
    for line in questions:
        line["text"] = ERASED
    return True
