import csv
import json
import shutil
import subprocess

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from juryroom.cli import main
from scoring.leaderboard import BEA_DECIDING, BEA_TIE_BREAK, Cell, Column, Row, make_board
from scoring.leaderboard_tables import Sheet, as_tex
from tests.conftest import unavailable

KEYS = (*BEA_DECIDING, *BEA_TIE_BREAK)
COLUMNS = [Column(key, key) for key in KEYS]


def row(name, *values, competes=True):
    cells = {key: Cell(value) for key, value in zip(KEYS, values, strict=False) if value is not None}
    return Row(name, cells, competes)


def run(tmp_path, content, *options, succeeds=True):
    path = tmp_path / "scores.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    result = CliRunner().invoke(main, ["leaderboard", str(path), "--json", *options], catch_exceptions=False)
    assert (result.exit_code == 0) == succeeds, result.output
    return json.loads(result.stdout) if succeeds else result.stderr


def test_the_published_bea_order_is_reproduced_and_again_from_our_own_export(real_data, tmp_path):
    folder = real_data / "bea-leaderboard"
    published = list(csv.DictReader((folder / "evaluation-expected.csv").read_text().splitlines()))
    content = (folder / "evaluation-scores.csv").read_bytes()
    first = run(tmp_path, content, "--rule", "bea2023", "--output", tmp_path / "board.csv")
    assert [{key: str(each[key]) for key in published[0]} for each in first["rows"]] == published
    assert run(tmp_path, (tmp_path / "board.csv").read_bytes(), "--rule", "bea2023") == first


@given(st.lists(st.lists(st.integers(0, 3), min_size=7, max_size=7), min_size=1, max_size=8), st.randoms())
def test_the_bea_rule_agrees_with_scipys_ranks_whatever_the_order_of_the_rows(table, chance):
    ranks = rankdata([[-value for value in values] for values in table], "min", axis=0)
    keys = {f"s{number}": (each[:2].sum(), each[2:].sum()) for number, each in enumerate(ranks)}
    rows = [row(f"s{number}", *values) for number, values in enumerate(table)]
    rows.append(row("for scale", *[2] * 7, competes=False))
    chance.shuffle(rows)
    *placed, last = make_board(rows, COLUMNS, "bea2023").rows
    assert {each.system: (each.position, each.average_rank) for each in placed} == {
        name: (1 + sum(other < key for other in keys.values()), key[0] / 2) for name, key in keys.items()
    }
    assert [each.position for each in placed] == sorted(each.position for each in placed)
    assert (last.system, last.position) == ("for scale", None)


def test_a_missing_score_is_never_replaced():
    rows = [row("a", 0.7, 0.1, 0.5), row("b", 0.6, 0.9, 0.5), row("c", 0.8, None, 0.5), row("d")]
    board = make_board(rows, COLUMNS, "bea2023")
    assert [(each.position, each.system) for each in board.rows] == [(1, "c"), (2, "a"), (3, "b"), (None, "d")]
    assert "It rests on bertscore_f1, with ties broken on bertscore_p." in board.caution
    # A tie-break's column matters only where there is a tie.
    assert not make_board([row("a", 2, 2), row("b", 1, 1)], COLUMNS, "bea2023").provisional
    assert make_board([row("a", 2, 1), row("b", 1, 2)], COLUMNS, "bea2023").provisional


def test_the_other_rules_merge_a_teams_rows(tmp_path):
    table = "Shared task\n\nTeam;EM;F1;Notes\nowls;50,5;60;first\nlarks;52;65;\nowls;53;58;second\nTotal;155,5;183;\n"

    def scores(*options):
        return [(each["system"], *each["scores"].values()) for each in run(tmp_path, table, *options)["rows"]]

    assert scores("--rule", "best-per-metric") == [("owls", 53, 60), ("larks", 52, 65)]
    assert scores("--rule", "single") == [("owls", 53, 58), ("larks", 52, 65)]
    assert scores("--rule", "single", "--by", "f1") == [("larks", 52, 65), ("owls", 50.5, 60)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("system,bertscore_f1\na,0.7\n", "no column 'final_avg'"),
        ("system,bertscore_f1,final_avg\na,0.7,high\n", "line 2: 'high' in the column 'final_avg'"),
        ("system,bertscore_f1,final_avg\na,0.7,1e999\n", "is not a score"),
        ("system,bertscore_f1,final_avg\na,0.7,0.1\na,0.6,0.1\n", "also on line 2"),
        ("system,BERTScore F1,bertscore_f1,final_avg\na,0.7,0.7,0.1\n", "twice"),
        ("bertscore_f1,final_avg\n0.7,0.1\n", 'no column "system"'),
        ("system,bertscore_f1,final_avg\n", "no rows"),
        ("system,bertscore_f1,final_avg\na,,\n", "no scores"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(tmp_path, content, message):
    assert message in run(tmp_path, content, "--rule", "bea2023", succeeds=False)


@pytest.mark.parametrize("systems", [3, 60])
def test_the_latex_compiles_with_any_name_and_fits_the_page(tmp_path, systems):
    if not shutil.which("pdflatex"):
        unavailable("pdflatex is absent: install it, with booktabs.")
    names = [r"\input{x} & 50% _of_ #1 [a] 教师 Ñu", *(f"A fairly long name of a team {n}" for n in range(systems))]
    columns = [Column(key, f"DialogRPT {key}") for key in KEYS]
    board = make_board([row(name, *[number / 77] * 7) for number, name in enumerate(names)], columns, "bea2023")
    table = as_tex(Sheet(board, {"updown": "line\nbreak"}, ["A note with $ and ~."]))
    document = (
        r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}" + f"\n{table}" + r"\end{document}"
    )
    (tmp_path / "board.tex").write_text(document, encoding="utf-8")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "board.tex"], cwd=tmp_path, capture_output=True)
    assert (done.returncode, b"Overfull" in done.stdout) == (0, False), done.stdout.decode(errors="replace")
