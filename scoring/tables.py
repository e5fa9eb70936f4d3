"""Tables of an analysis: CSV with every digit, for programs, and LaTeX, for a paper."""

import re
import textwrap
import unicodedata
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from scoring.errors import InputError
from scoring.formats.csv_writer import csv_lines
from scoring.ranking.results import Analysis, ItemResult, SystemResult, WinCell

TABLES = ("abilities", "wins", "items")
TABLE_FORMATS = ("csv", "tex")
TEX_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        # After \\ or a rule, a bare [ or * would be read as an argument.
        **{character: f"{{{character}}}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
    }
)
# pdfLaTeX stops at a character that it has no definition for, and only ASCII and these letters are certain.
UNCERTAIN_CHARACTER = re.compile("[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]")
CHARACTER_MACRO = r"\juryroomchar"
# From a code and its character: the character if the engine knows it (some need T1), and otherwise the code.
CHARACTER_DEFINITION = (
    rf"\providecommand{{{CHARACTER_MACRO}}}[2]{{%",
    r"  \ifdefined\Umathchar#2\else\ifcsname u8:\detokenize{#2}\endcsname",
    r"  {\ifnum\pdfstrcmp{\encodingdefault}{OT1}=0 \fontencoding{T1}\selectfont\fi#2}\else{[}#1{]}\fi\fi}%",
)
# A tabular can't break, so whatever doesn't fit its page is lost.
LINES_ON_A_PAGE = 40
NAME_WIDTH = 40  # characters on a line, for all the names in a row
LINES_OF_A_NAME = 10
LINE_BREAK = r"\\"


class Section(NamedTuple):
    """Rows of LaTeX cells under a heading, which may be blank."""

    heading: str
    rows: list[list[str]]


class Layout(NamedTuple):
    columns: str
    header: list[str]
    sections: list[Section]
    notes: list[str]


def render_table(analysis: Analysis, name: str, file_format: str) -> str:
    if name not in TABLES:
        raise InputError(f"There is no table called {name!r}. Choose from {', '.join(TABLES)}.")
    if file_format not in TABLE_FORMATS:
        raise InputError(f"Tables can't be saved as {file_format!r}. Choose from {', '.join(TABLE_FORMATS)}.")
    if name == "items" and not analysis.items:
        raise InputError("This analysis has no per-item results. Ask for per-item fits.")
    if file_format == "csv":
        return _csv(analysis, name)
    return "".join(f"{line}\n" for line in _tex(analysis, name))


def system_rows(analysis: Analysis) -> list[dict[str, object]]:
    return [{"criterion": c.criterion, **row.model_dump()} for c in analysis.criteria for row in c.systems]


def _csv(analysis: Analysis, name: str) -> str:
    rows: list[dict[str, object]]
    if name == "abilities":
        header, rows = ["criterion", *SystemResult.model_fields], system_rows(analysis)
        rows += [
            {"criterion": c.criterion, "system": system, "votes": 0, "thin": True, "thin_reason": "no votes"}
            for c in analysis.criteria
            for system in c.unranked
        ]
    elif name == "wins":
        header = ["criterion", *WinCell.model_fields]
        rows = [{"criterion": c.criterion, **row.model_dump()} for c in analysis.criteria for row in c.wins]
    else:
        header, rows = list(ItemResult.model_fields), [row.model_dump() for row in analysis.items]
    cells = ([*(row.get(key) for key in header), analysis.simulated, analysis.signature] for row in rows)
    return "".join(csv_lines([*header, "simulated", "signature"], cells))


def escape_tex(text: str) -> str:
    plain = "".join(" " if unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") else c for c in text)
    # Two hyphens would be set as a dash.
    escaped = plain.translate(TEX_ESCAPES).replace("--", "-{}-").replace("--", "-{}-")
    return UNCERTAIN_CHARACTER.sub(lambda found: f"{CHARACTER_MACRO}{{{ord(found[0]):X}}}{{{found[0]}}}", escaped)


def _name(text: str, width: int = NAME_WIDTH, mark: str = "") -> str:
    """A long name takes several lines, so that it doesn't push the numbers off the page."""
    if len(text) <= width:
        return escape_tex(text) + mark
    lines = textwrap.wrap(text, width, max_lines=LINES_OF_A_NAME, placeholder="...")
    stacked = rf"{LINE_BREAK}\quad ".join(map(escape_tex, lines))
    return rf"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{stacked}{mark}\end{{tabular}}"


def _tex(analysis: Analysis, name: str) -> Iterator[str]:
    layouts: dict[str, Callable[[Analysis], Layout]] = {
        "abilities": _abilities,
        "wins": _wins,
        "items": _items,
    }
    columns, header, sections, notes = layouts[name](analysis)
    printed = [row for section in sections for row in ([_name(section.heading)], *section.rows)]
    height = sum(1 + max(cell.count(LINE_BREAK) for cell in row) for row in printed)
    long = name == "items" or height > LINES_ON_A_PAGE
    environment = "longtable" if long else "tabular"

    def across(text: str) -> str:
        return rf"\multicolumn{{{len(header)}}}{{l}}{{{text}}} \\"

    yield f"% {analysis.signature}"
    yield rf"% Needs \usepackage{{booktabs{',longtable' if long else ''}}}."
    if any(CHARACTER_MACRO in cell for row in printed for cell in row):
        yield from CHARACTER_DEFINITION
    yield rf"\begin{{{environment}}}{{{columns}}}"
    yield r"\toprule"
    if analysis.simulated:
        yield across(r"\textbf{SIMULATED VOTES}")
    yield " & ".join(header) + r" \\"
    if long:
        yield r"\endhead"
    for heading, rows in sections:
        yield r"\midrule"
        if heading:
            yield across(rf"\textit{{{_name(heading)}}}")
        yield from (" & ".join(row) + r" \\" for row in rows)
    yield r"\bottomrule"
    yield from (across(rf"\footnotesize {note}") for note in notes)
    yield rf"\end{{{environment}}}"


def _abilities(analysis: Analysis) -> Layout:
    sections = []
    for result in analysis.criteria:
        for group, systems in groupby(result.systems, lambda system: system.group):
            rows = [
                [
                    _name(system.system, mark=r"$^\dagger$" if system.thin else ""),
                    _number(system.ability),
                    _interval(system.low, system.high),
                    system.rank_range.replace("–", "--"),
                    f"{system.votes:,}",
                ]
                for system in systems
            ]
            sections.append(Section(result.criterion + (f", group {group}" if result.groups > 1 else ""), rows))
        if result.unranked:
            rows = [[_name(system), "", "", "", "0"] for system in result.unranked]
            sections.append(Section(f"{result.criterion}, not ranked", rows))
    notes = []
    if any(result.groups > 1 for result in analysis.criteria):
        notes.append("The groups were never compared with each other.")
    if any(system.thin for result in analysis.criteria for system in result.systems):
        notes.append(r"$^\dagger$ Thin data.")
    return Layout("lrccr", ["System", "Ability", r"95\% interval", "Rank range", "Votes"], sections, notes)


def _wins(analysis: Analysis) -> Layout:
    sections = []
    for result in analysis.criteria:
        place = {system.system: index for index, system in enumerate(result.systems)}
        rows = [
            [
                _name(cell.system, NAME_WIDTH // 2),
                _name(cell.opponent, NAME_WIDTH // 2),
                *(f"{count:,}" for count in (cell.wins, cell.losses, cell.ties)),
                rf"{100 * cell.rate:.1f}\%",
                _p_value(cell.p),
                _p_value(cell.p_holm),
            ]
            for cell in result.wins
            if place[cell.system] < place[cell.opponent]
        ]
        sections.append(Section(result.criterion, rows))
    header = ["System", "Opponent", "Wins", "Losses", "Ties", "Win rate", "$p$", "Holm's $p$"]
    columns = r"@{\enspace}".join("llrrrrrr")  # eight fit a page only with narrow gaps
    return Layout(columns, header, sections, ["In the win rate, a tie is half a win."])


def _items(analysis: Analysis) -> Layout:
    def cells(row: ItemResult) -> list[str]:
        numbers = [_number(row.ability), _interval(row.low, row.high), _number(row.rank), str(row.out_of)]
        return [_name(row.item, NAME_WIDTH // 2), _name(row.system, NAME_WIDTH // 2), *numbers]

    sections = [
        Section(criterion, [cells(row) for row in rows])
        for criterion, rows in groupby(analysis.items, lambda row: row.criterion)
    ]
    return Layout("llrcrr", ["Item", "System", "Ability", r"95\% interval", "Rank", "Out of"], sections, [])


def _number(value: float) -> str:
    return f"${value:z.2f}$"


def _interval(low: float, high: float) -> str:
    return f"$[{low:z.2f}, {high:z.2f}]$"


def _p_value(p: float) -> str:
    return "$<0.001$" if p < 0.001 else f"${p:.3f}$"
