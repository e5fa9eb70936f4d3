"""What the analyses of QA chats and of calendar chats share: paired differences between systems, and their tables."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from pydantic import BaseModel

from scoring.metrics.base import Measure

FEW_CONVERSATIONS = 10
MISSING = "n/a"


class Gap(BaseModel):
    system: str
    opponent: str
    difference: float
    low: float | None
    high: float | None
    p: float | None
    p_holm: float | None

    def cells(self, shared_items: int) -> list[str]:
        p = MISSING if self.p_holm is None else "<0.001" if self.p_holm < 0.001 else f"{self.p_holm:.3f}"
        return [self.system, self.opponent, f"{shared_items:,}", with_interval(self.difference, self.low, self.high), p]


def share_by_item(verdicts: Iterable[tuple[str, bool]]) -> Measure:
    """In percent, for a paired test in which every item weighs the same."""
    by_item = defaultdict(list)
    for item, verdict in verdicts:
        by_item[item].append(100.0 * verdict)
    shares = {item: fmean(values) for item, values in by_item.items()}
    return Measure(value=fmean(shares.values()), per_item=shares)


def with_interval(value: float, low: float | None, high: float | None) -> str:
    return f"{value:z.1f}" + ("" if low is None else f" [{low:z.1f}, {high:z.1f}]")
