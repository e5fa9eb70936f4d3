"""Turns ratings or rankings into a vote on each pair."""

import csv
from collections import defaultdict
from itertools import combinations
from pathlib import Path

from scoring.votes import Vote, Votes


def paired_scores(path: Path) -> dict[str, Votes]:
    """By criterion."""
    sheets = defaultdict(list)
    with path.open(newline="", encoding="utf-8") as file:
        for line in csv.DictReader(file):
            score = float(line["value"]) if "value" in line else -float(line["rank"])
            sheets[line.get("criterion", ""), line["item"], line["rater"], line.get("ranking")].append(
                (line["system"], score)
            )
    votes = defaultdict(list)
    for (criterion, item, rater, _), scores in sheets.items():
        for (left, one), (right, other) in combinations(scores, 2):
            winner = "left" if one > other else "right" if one < other else "tie"
            votes[criterion].append(Vote(left, right, winner, item, rater=rater))
    return {criterion: Votes.from_rows(rows) for criterion, rows in votes.items()}
