"""What the rater checks found. Kept apart from the statistics, so that pages load it without SciPy."""

from pydantic import BaseModel, ConfigDict


class RaterCheck(BaseModel):
    """One rater's figures. A figure is None when the votes don't allow it."""

    model_config = ConfigDict(allow_inf_nan=False)

    rater: str
    votes: int
    tasks: int  # screens, each with one vote per criterion
    median_seconds: float | None = None  # per screen
    left_share: float | None = None  # of the votes that picked a side
    longer_share: float | None = None  # of those, where the lengths clearly differ
    agreement: float | None = None  # share of the picks that went the way the other raters lean
    flags: list[str] = []  # "side-bias", "speeding", "length-bias", "low-agreement", "cant-tell"
    reasons: list[str] = []  # one sentence for each flag, in the same order
