"""A mean in percent with its interval, as the results of these studies hold it."""

from collections.abc import Sequence
from statistics import fmean

from pydantic import BaseModel, Field

from scoring.metrics.crossed import crossed_interval


class Percentage(BaseModel):
    value: float
    low: float | None = Field(description="With `high`, a 95% interval. Null if the values are all in one cluster.")
    high: float | None
    count: int = Field(description="How many values it is the mean of.")

    def __str__(self) -> str:
        return f"{self.value:.1f}" + ("" if self.low is None else f" ({self.low:.1f}–{self.high:.1f})")


def percentage(values: Sequence[float], *clusterings: Sequence[str]) -> Percentage | None:
    """Each of one or two clusterings labels every value, as by its writer and by its passage."""
    if not values:
        return None
    low, high = crossed_interval(values, clusterings) or (None, None)
    return Percentage(value=fmean(values), low=low, high=high, count=len(values))
