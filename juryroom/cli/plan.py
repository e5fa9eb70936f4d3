"""`juryroom plan`: how many judgments a study needs, and what steering would save."""

import json
from pathlib import Path

import click

from juryroom.cli.output import say
from scoring.ranking.adaptive.terms import Goal

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group()
def plan() -> None:
    """Work out the judgments, raters and cost that a pairwise study needs."""


@plan.command()
@click.argument("votes_file", metavar="VOTES", type=INPUT)
@click.option("--goal", type=click.Choice(("best", "order")), default="best", show_default=True)
@click.option("--runs", type=click.IntRange(min=1), default=100, show_default=True)
@click.option("--criterion", help="The default is the first by name.")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def replay(votes_file: Path, goal: Goal, runs: int, criterion: str | None, seed: int, as_json: bool) -> None:
    """Rerun a study on its own votes, with even and with adaptive pair choice."""
    from scoring.formats.votes import read_votes
    from scoring.ranking.adaptive import replay as replaying

    result = replaying.replay(read_votes(votes_file), goal, runs, seed, criterion)
    say(json.dumps(result._asdict()) if as_json else f"Even: {result.uniform}. Adaptive: {result.adaptive}.")
    for warning in result.warnings:
        say(f"Warning: {warning}", err=True)
