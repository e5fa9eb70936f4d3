"""Pairwise votes, held as columns so that a million of them stay small and quick."""

import math
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

DEFAULT_CRITERION = "overall"
UNKNOWN = -1
LEFT_SCORE = {"left": 1.0, "tie": 0.5, "right": 0.0}


class Vote(NamedTuple):
    """One answer to one question. `left` and `right` are the systems as they stood on screen."""

    left: str
    right: str
    winner: str  # "left", "right" or "tie"
    item: str = ""
    criterion: str = DEFAULT_CRITERION
    rater: str = ""
    seconds: float = math.nan  # spent on the whole screen
    left_length: float = math.nan  # characters
    right_length: float = math.nan
    simulated: bool = False


@dataclass(frozen=True, eq=False)
class Votes:
    """One array entry per vote. Codes index the sorted name tuples; a blank item or rater is UNKNOWN."""

    systems: tuple[str, ...]
    items: tuple[str, ...]
    criteria: tuple[str, ...]
    raters: tuple[str, ...]
    left: NDArray[np.int32]
    right: NDArray[np.int32]
    item: NDArray[np.int32]
    criterion: NDArray[np.int32]
    rater: NDArray[np.int32]
    score: NDArray[np.float64]  # the left system's share of the win
    seconds: NDArray[np.float64]
    left_length: NDArray[np.float64]
    right_length: NDArray[np.float64]
    simulated: bool = False
    # Tells apart the responses that one system gave on one item, such as those of its turns. None: it gave one.
    part: NDArray[np.int32] | None = None
    adaptive: bool = False  # an adaptive study chose the pairs
    seed: int = 0  # of the study that they come from
    warnings: tuple[str, ...] = ()  # about how their file was read

    def __len__(self) -> int:
        return len(self.score)

    @classmethod
    def from_rows(cls, rows: Iterable[Vote]) -> "Votes":
        systems, items, criteria, raters = _Coder(), _Coder(), _Coder(), _Coder()
        codes, numbers, simulated = array("i"), array("d"), False
        for row in rows:
            codes.extend(
                (
                    systems[row.left],
                    systems[row.right],
                    items[row.item],
                    criteria[row.criterion],
                    raters[row.rater],
                )
            )
            numbers.extend((LEFT_SCORE[row.winner], row.seconds, row.left_length, row.right_length))
            simulated = simulated or row.simulated
        left, right, item, criterion, rater = np.asarray(codes).reshape(-1, 5).T
        score, seconds, left_length, right_length = np.asarray(numbers).reshape(-1, 4).T.copy()
        return cls(
            systems=systems.names(),
            items=items.names(),
            criteria=criteria.names(),
            raters=raters.names(),
            left=systems.in_name_order(left),
            right=systems.in_name_order(right),
            item=items.in_name_order(item),
            criterion=criteria.in_name_order(criterion),
            rater=raters.in_name_order(rater),
            score=score,
            seconds=seconds,
            left_length=left_length,
            right_length=right_length,
            simulated=simulated,
        )

    def where(self, keep: NDArray[np.bool_] | NDArray[np.intp]) -> "Votes":
        """The chosen votes. Names and codes stay as they are, so some names may have no vote left."""
        columns: dict[str, Any] = {
            name: value[keep] for name, value in vars(self).items() if isinstance(value, np.ndarray)
        }
        return replace(self, **columns)

    def without_raters(self, names: Iterable[str]) -> "Votes":
        unwanted = set(names)
        codes = [code for code, name in enumerate(self.raters) if name in unwanted]
        return self.where(~np.isin(self.rater, codes))


class _Coder(dict[str, int]):
    """Numbers names as they arrive, then renumbers them so that the order of the rows doesn't matter."""

    def __missing__(self, name: str) -> int:
        self[name] = len(self)
        return self[name]

    def names(self) -> tuple[str, ...]:
        return tuple(sorted(name for name in self if name))

    def in_name_order(self, codes: NDArray[np.int32]) -> NDArray[np.int32]:
        place = {name: index for index, name in enumerate(self.names())}
        return np.array([place.get(name, UNKNOWN) for name in self], dtype=np.int32)[codes]
