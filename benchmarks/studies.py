"""A pairwise study of made-up text, with the shape of the BEA 2023 human evaluation."""

import json
import random
from pathlib import Path
from typing import Any

SYSTEMS = ("first", "second", "third")  # with the teacher, six pairs an item
WORDS = ["now", "try", "the", "next", "step", "and", "say", "why", "it", "works", "here", "again", "slowly"]
ATTENTIVE = "Choose this one."
USUAL_ITEMS = 273


def write_pairwise(folder: Path, items: int) -> dict[str, Any]:
    """Writes the data files, and gives the study's settings but for its slug."""
    chance = random.Random(0)

    def sentence(words: int) -> str:
        return " ".join(chance.choices(WORDS, k=words))

    def dialogue() -> list[dict[str, str]]:
        return [{"speaker": speaker, "text": sentence(14)} for speaker in ("teacher", "student") * 2]

    files = {"data": [{"id": n, "utterances": dialogue(), "response": {"text": sentence(22)}} for n in range(items)]}
    files |= {system: [{"id": n, "text": sentence(22)} for n in range(items)] for system in SYSTEMS}
    for name, rows in files.items():
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return {
        "kind": "pairwise",
        "data": "data.jsonl",
        "systems": [f"{system}.jsonl" for system in SYSTEMS],
        "tasks_per_rater": 30,
        "checks": [
            {"role": "attention", "dialogue": dialogue(), "better": ATTENTIVE, "worse": sentence(22)} for _ in range(3)
        ],
    }
