"""The validated questions, as files. The writer's answer is the only gold one, as in the published sets."""

import io
import json
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from annotation.kinds.adversarial.definition import AdversarialDefinition, Splits
from annotation.kinds.adversarial.record import validated_wins
from annotation.kinds.passages.evidence import Row
from annotation.kinds.passages.material import stored_passages
from annotation.kinds.passages.releases import marked
from annotation.models import Study
from scoring import qa
from scoring.errors import InputError
from scoring.formats.question_writer import flat_lines, squad_json
from scoring.questions.splits import split_by_article

DOWNLOADS = {
    "squad.json": "Validated questions, as SQuAD JSON",
    "questions.jsonl": "Validated questions, as flat JSON Lines",
    "splits.zip": "Train, development and test splits that share no article, in both layouts",
    "model-answers.json": "The answers of the models in the loop, as a predictions file",
}


def require_wins(study: Study) -> list[Row]:
    if wins := validated_wins(study):
        return wins
    raise InputError("No question has been validated yet. Wait until someone has matched a writer's answer.")


def with_questions(passages: Sequence[qa.Passage], wins: Sequence[Row]) -> list[qa.Passage]:
    """Only those that have any. One without a title is an article of its own, under its id."""
    asked = defaultdict(list)
    for win in wins:
        answer = qa.Answer(win["answer"], win["answer_start"])
        asked[win["passage_id"]].append(qa.Question(win["question_id"], win["question"], (answer,)))
    return [
        replace(each, article=each.article or each.id, questions=tuple(asked[each.id]))
        for each in passages
        if each.id in asked
    ]


def model_answers(wins: Sequence[Row]) -> bytes:
    return json.dumps({win["question_id"]: win["model_answer"] for win in wins}, ensure_ascii=False).encode()


def download(definition: AdversarialDefinition, study: Study, name: str) -> bytes:
    wins, passages = require_wins(study), list(stored_passages(study).values())
    if name == "model-answers.json":
        return model_answers(wins)
    split_of = split_by_article(passages, definition.splits.model_dump(), definition.seed)
    metadata = {
        win["question_id"]: {
            "split": split_of[win["passage_id"]],
            "model_in_the_loop": win["system"],
            "simulated": study.simulated,
        }
        for win in wins
    }

    def written(chosen: list[qa.Passage], suffix: str) -> bytes:
        if suffix == "json":
            return marked(study, squad_json(chosen, "1.1"))
        return "".join(flat_lines(chosen, metadata=metadata)).encode()

    asked = with_questions(passages, wins)
    if name != "splits.zip":
        return written(asked, name.rpartition(".")[2])
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for split in Splits.model_fields:
            chosen = [each for each in asked if split_of[each.id] == split]
            for suffix in ("json", "jsonl"):
                archive.writestr(f"{'simulated-' * study.simulated}{split}.{suffix}", written(chosen, suffix))
    return packed.getvalue()
