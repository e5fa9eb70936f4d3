"""Tells a table's columns of labels and notes from those of responses, which raters would be paid to judge."""

import re
from collections.abc import Collection, Mapping
from statistics import median

from scoring.formats.labels import key

_NOTES = re.compile(
    r"(note|comment|remark|categor(y|ie)|subcategor(y|ie)|topic|tag|label|source|split|subset|subject|domain|difficulty"
    r"|level|grade|language|lang|type|data|dataset|date|timestamp|url|score|rating|winner|length|author|annotator"
    r"|rater|metadata|cluster|turn|seed|temperature)s?"
)
# These may be wanted beside the systems, or not.
_MAYBE_NOTES = re.compile(
    r"(gold|groundtruth|truth|correct|expected|target)(answer|response|solution|output)?|solution|rationale"
    r"|explanation|instructions?|systemprompt|passage|title|scenario|description|persona|task"
)
_ABOUT_SOMETHING = re.compile(r".+[\s_.-](id|label|score|type|category|date|tokens|length)", re.IGNORECASE)
_NUMBER_OR_DATE = re.compile(r"[\d\s.,:/%+−TZ-]+")
_ENDS_A_SENTENCE = re.compile(r"[.!?…。！？][\"'”’)]*\Z")
LONGEST_LABEL, SHORTEST_PROSE = 3, 8  # in words


def is_notes(name: str) -> bool:
    return bool(_NOTES.fullmatch(key(name)))


def doubtful_columns(columns: Mapping[str, Collection[str]]) -> list[str]:
    """Those that look like labels by their name, or by their cells where other columns hold real responses."""
    prose = [cells for cells in columns.values() if not all(map(_is_label, cells))]
    beside_long_texts = any(median(len(cell.split()) for cell in cells) >= SHORTEST_PROSE for cells in prose)

    def holds_labels(cells: Collection[str]) -> bool:
        if not prose or len(cells) < 2 or not all(map(_is_label, cells)):
            return False
        return beside_long_texts or len(set(cells)) < len(cells) or all(map(_NUMBER_OR_DATE.fullmatch, cells))

    return [name for name, cells in columns.items() if _is_doubtful_name(name) or holds_labels(cells)]


def _is_doubtful_name(name: str) -> bool:
    return bool(_MAYBE_NOTES.fullmatch(key(name)) or _ABOUT_SOMETHING.fullmatch(name))


def _is_label(cell: str) -> bool:
    return len(cell) <= 60 and len(cell.split()) <= LONGEST_LABEL and not _ENDS_A_SENTENCE.search(cell)
