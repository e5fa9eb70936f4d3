"""A mean in percent with its interval, as the results of these studies hold it."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from scoring.metrics.statistics import PERCENT, mean_measure


class Percentage(BaseModel):
    value: float
    low: float | None = Field(description="With `high`, a 95% interval. Null if the values are all in one cluster.")
    high: float | None
    count: int = Field(description="How many values it is the mean of.")

    def __str__(self) -> str:
        return f"{self.value:.1f}" + ("" if self.low is None else f" ({self.low:.1f}–{self.high:.1f})")


def percentage(values: Sequence[float], *clusterings: Sequence[str]) -> Percentage | None:
    """Each clustering labels every value, by its writer or its passage. The interval covers that of each."""
    if not values:
        return None
    per_item = {str(index): float(value) for index, value in enumerate(values)}
    measures = [mean_measure(per_item, dict(zip(per_item, labels, strict=True)), PERCENT) for labels in clusterings]
    return Percentage(
        value=measures[0].value,
        low=min((each.low for each in measures if each.low is not None), default=None),
        high=max((each.high for each in measures if each.high is not None), default=None),
        count=len(values),
    )
