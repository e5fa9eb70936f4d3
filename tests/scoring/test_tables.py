import csv
import io
import re
import shutil
import subprocess
from itertools import combinations

import pytest

from scoring.errors import InputError
from scoring.latex import escape_tex
from scoring.tables import TABLES, render_table
from tests.conftest import unavailable
from tests.scoring.ranking.helpers import analysed, record


@pytest.fixture(scope="module")
def analysis():
    rows = record("[a]_1", "=b&c", 30, 10, 2, item="50%", simulated=True) + record("x", "y", 1, item="j")
    return analysed(rows, per_item=True, expected_systems=["ghost"])


def read(analysis, name):
    return list(csv.DictReader(io.StringIO(render_table(analysis, name, "csv"))))


def test_csv_keeps_every_digit_and_disarms_formulas(analysis):
    rows = read(analysis, "abilities")
    assert [row["system"] for row in rows] == ["[a]_1", "'=b&c", "x", "y", "ghost"]
    assert [row["group"] for row in rows] == ["1", "1", "2", "2", ""]
    assert float(rows[1]["low"]) == analysis.criteria[0].systems[1].low < 0
    assert (rows[-1]["ability"], rows[-1]["votes"]) == ("", "0")
    assert [read(analysis, "wins")[0][key] for key in ("wins", "losses", "ties")] == ["30", "10", "2"]
    assert [float(row["rank"]) for row in read(analysis, "items")] == [row.rank for row in analysis.items]


@pytest.mark.parametrize("name", TABLES)
def test_every_table_is_signed_and_marked(analysis, name):
    assert {(row["signature"], row["simulated"]) for row in read(analysis, name)} == {(analysis.signature, "true")}
    tex = render_table(analysis, name, "tex")
    assert tex.startswith(f"% {analysis.signature}\n")
    assert "SIMULATED" in tex
    assert "SIMULATED" not in render_table(analysis.model_copy(update={"simulated": False}), name, "tex")


@pytest.mark.parametrize(("name", "columns"), [("abilities", 5), ("wins", 8), ("items", 6)])
def test_latex_rows_have_their_columns_and_no_stray_markup(analysis, name, columns):
    lines = render_table(analysis, name, "tex").splitlines()
    rows = [line for line in lines if line.endswith(r"\\") and "multicolumn" not in line]
    assert len(rows) >= 3
    for row in rows:
        bare = row.replace(r"\&", "").replace(r"\%", "").replace(r"\_", "")
        assert bare.count("&") == columns - 1
        assert not {"%", "_"} & set(bare)
        assert row[0] not in "[*"


def test_latex_keeps_groups_and_thin_data_apart(analysis):
    tex = render_table(analysis, "abilities", "tex")
    for text in ("overall, group 2", "never compared", r"x$^\dagger$ & $0.55$", "overall, not ranked"):
        assert text in tex


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("#$%&_", r"\#\$\%\&\_"),
        ("~^<>", r"\textasciitilde{}\textasciicircum{}\textless{}\textgreater{}"),
        ("*a[1]", "{*}a{[}1{]}"),
        ("a\n\nb---c", "a  b-{}-{}-c"),
    ],
)
def test_escapes(text, escaped):
    assert escape_tex(text) == escaped


@pytest.mark.parametrize(
    ("name", "file_format", "message"),
    [
        ("other", "csv", "Choose from abilities"),
        ("wins", "xls", "Choose from csv"),
        ("items", "csv", "per-item"),
    ],
)
def test_what_cannot_be_made_is_refused(name, file_format, message):
    with pytest.raises(InputError, match=message):
        render_table(analysed(record("a", "b", 1)), name, file_format)


def compiled(folder, table, engine="pdflatex", preamble=""):
    """The log of a run that succeeded, with only the packages that the table asks for."""
    if not shutil.which(engine):
        unavailable(f"{engine} is absent: install TeX Live.")
    packages = re.search(r"% Needs (.*)\.", table)[1]
    (folder / "table.tex").write_text(table, encoding="utf-8")
    # Twice, as a paper may hold several tables.
    body = r"\begin{document}\noindent\input{table}\clearpage\noindent\input{table}\end{document}"
    (folder / "paper.tex").write_text(rf"\documentclass{{article}}{preamble}{packages}{body}")
    command = [engine, "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "paper.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=120)
    assert run.returncode == 0, run.stdout[-1000:]
    return run.stdout


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize(
    ("engine", "preamble"), [("pdflatex", ""), ("pdflatex", r"\usepackage[T1]{fontenc}"), ("lualatex", "")]
)
@pytest.mark.slow
def test_latex_compiles_whatever_the_names(tmp_path, name, engine, preamble):
    characters = "".join(map(chr, [*range(1, 0x250), *range(0x2000, 0x2130)]))
    names = [characters[start : start + 20] for start in range(0, len(characters), 20)]
    names += ["通义千问", "مرحبا", "🤖", "Ђук", "e\u0301\ufffe", r"\input{x}", "[1]", "*", "a" * 20 + "[" * 30]
    rows = [row for system in names for row in record(system, "base", 1, item=system, criterion="好 & 50%")]
    compiled(tmp_path, render_table(analysed(rows, per_item=True), name, "tex"), engine, preamble)


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize(("systems", "repeats"), [(50, 1), (4, 6), (8, 300)])
@pytest.mark.slow
def test_latex_stays_on_the_paper(tmp_path, name, systems, repeats):
    names = [f"{number}{'-LLaMA-7B' * repeats}" for number in range(systems)]
    rows = [row for pair in combinations(names, 2) for row in record(*pair, 1, 1, item="question " * repeats)]
    log = compiled(tmp_path, render_table(analysed(rows, per_item=True), name, "tex"))
    assert "too high" not in log
    margin = 134  # points, beside the text of an article
    assert all(float(excess) < margin for excess in re.findall(r"([\d.]+)pt too wide", log))


def test_a_short_plain_table_needs_only_booktabs():
    tex = render_table(analysed(record("Müller", "b", 1)), "abilities", "tex")
    assert tex.splitlines()[1:3] == [r"% Needs \usepackage{booktabs}.", r"\begin{tabular}{lrccr}"]
    assert "Müller" in tex
