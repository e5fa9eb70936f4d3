"""How automatic metrics agree with votes. Web processes load this, so it imports no numerical library."""

from scoring.ranking.results import Result


class VoteShare(Result):
    """From 0 to 1, where chance is a half."""

    value: float | None = None
    low: float | None = None  # 95% interval
    high: float | None = None
    votes: int = 0
    reason: str | None = None  # why there is no value, or no interval


class RankCorrelation(Result):
    """Spearman's, between the systems' mean values and their abilities."""

    value: float | None = None
    low: float | None = None  # 95% interval for these systems, over other items and raters
    high: float | None = None
    p: float | None = None  # how often a random order of the systems correlates as strongly, either way
    systems: int = 0
    reason: str | None = None  # why there is no value


class MeasureAgreement(Result):
    measure: str
    label: str
    with_votes: VoteShare  # of the votes that chose a side, those that chose the side with the higher value
    raters: VoteShare  # the ceiling: on those votes, how often another rater who chose a side chose the same
    correlation: RankCorrelation


class Scope(Result):
    """The measures that can be tested on one set of votes."""

    without: list[str]  # systems that are left out because their responses are the references
    ties: int  # votes that chose no side
    measures: list[MeasureAgreement]

    @property
    def heading(self) -> str:
        return f"Without {', '.join(self.without)}" if self.without else "All systems"

    @property
    def reasons(self) -> list[str]:
        """Why values are missing, each said once."""
        parts = (part for row in self.measures for part in (row.with_votes, row.raters, row.correlation))
        return list(dict.fromkeys(part.reason for part in parts if part.reason))


class RankedAbility(Result):
    """Ranks, and abilities in natural-log odds, as in a SystemResult."""

    ability: float
    low: float
    high: float
    rank: int
    rank_best: int
    rank_worst: int

    @property
    def rank_range(self) -> str:
        return "–".join(map(str, dict.fromkeys((self.rank_best, self.rank_worst))))


class ControlledSystem(Result):
    system: str
    mean_length: float  # characters, over its votes
    plain: RankedAbility
    controlled: RankedAbility | None  # had all responses been equally long


class LengthControl(Result):
    """For one group of systems that a chain of comparisons links."""

    group: int
    systems: list[ControlledSystem]  # in their plain order
    effect: float | None = None  # the log odds that a response gains by being twice as long
    low: float | None = None  # 95% interval
    high: float | None = None
    reason: str | None = None  # why there is no controlled ranking


class CriterionAgreement(Result):
    criterion: str
    scopes: list[Scope]
    length_control: list[LengthControl]


class MetricAgreement(Result):
    signature: str
    votes: int
    warnings: list[str]
    criteria: list[CriterionAgreement]
