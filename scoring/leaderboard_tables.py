"""A leaderboard as CSV with every digit, which `juryroom leaderboard` reads again, and as LaTeX for a paper."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from scoring.formats.csv_writer import csv_lines
from scoring.leaderboard import Board, Cell, Column, Row
from scoring.tables import CHARACTER_DEFINITION, CHARACTER_MACRO, LINE_BREAK, LINES_ON_A_PAGE, escape_tex

SCORES_ACROSS = 4  # more would run off the page, so they go into a further table
NAME_WIDTH = 20
HEADING_WIDTH = 10


@dataclass(frozen=True)
class Sheet:
    """A board with what has to be printed beside it."""

    board: Board
    signatures: Mapping[str, str] = field(default_factory=dict)  # by column
    notes: Sequence[str] = ()


def as_csv(sheet: Sheet) -> str:
    board, parts = sheet.board, ("", "_rank", "_low", "_high", "_signature")
    header = ["position", "system", "average_rank", "tie_break"]
    header += [column.key + part for column in board.columns for part in parts]
    notes = " ".join(filter(None, [board.caution, *sheet.notes]))

    def line(row: Row) -> Iterator[object]:
        yield from (row.position, row.system, row.average_rank, row.tie_break)
        for column in board.columns:
            if cell := row.cells.get(column.key):
                yield from (cell.value, cell.rank, cell.low, cell.high, sheet.signatures.get(column.key))
            else:
                yield from [None] * len(parts)
        yield from (row.competes, board.provisional, board.signature, notes)

    header += ["competes", "provisional", "signature", "notes"]
    return "".join(csv_lines(header, (list(line(row)) for row in board.rows)))


def as_tex(sheet: Sheet) -> str:
    board = sheet.board
    height = sum(1 + _stacked(row.system, NAME_WIDTH, "l").count(LINE_BREAK) for row in board.rows)
    groups = [board.columns[start : start + SCORES_ACROSS] for start in range(0, len(board.columns), SCORES_ACROSS)]
    long = height > LINES_ON_A_PAGE
    body = [line for columns in groups for line in _table(board, columns, "longtable" if long else "tabular")]
    notes = ["Ranks are in brackets.", board.caution, *sheet.notes]
    body += [rf"\noindent {escape_tex(' '.join(filter(None, notes)))}\par"]
    lines = [f"% {' '.join(text.split())}" for text in dict.fromkeys([board.signature, *sheet.signatures.values()])]
    lines += [rf"% Needs \usepackage{{booktabs{',longtable' if long else ''}}}."]
    lines += CHARACTER_DEFINITION if any(CHARACTER_MACRO in line for line in body) else ()
    lines += [r"\begingroup\footnotesize\setlength{\tabcolsep}{3pt}", *body, r"\endgroup"]
    return "".join(f"{line}\n" for line in lines)


WRITERS = {"csv": as_csv, "tex": as_tex}


def _table(board: Board, columns: Sequence[Column], environment: str) -> Iterator[str]:
    averaged = board.rule == "bea2023" and columns[0] == board.columns[0]
    headings = [*(["Mean rank"] if averaged else []), *(column.label for column in columns)]
    widths = [4] * averaged + [HEADING_WIDTH] * len(columns)
    indent = r"\noindent" if environment == "tabular" else ""
    yield rf"{indent}\begin{{{environment}}}{{rl{'r' * len(headings)}}}"
    yield r"\toprule"
    stacked = [_stacked(text, width, "r", "b") for text, width in zip(headings, widths, strict=True)]
    yield " & ".join([r"\#", "System", *stacked]) + r" \\"
    yield r"\midrule"
    if environment == "longtable":
        yield r"\endhead"
    for row in board.rows:
        average = ["--" if row.average_rank is None else f"{row.average_rank:.1f}"] * averaged
        scores = [_score(row.cells.get(column.key), column) for column in columns]
        yield " & ".join([str(row.position or "--"), _stacked(row.system, NAME_WIDTH, "l"), *average, *scores]) + r" \\"
    yield r"\bottomrule"
    yield rf"\end{{{environment}}}\par\medskip"


def _stacked(text: str, width: int, side: str, anchor: str = "t") -> str:
    lines = [escape_tex(line) for line in textwrap.wrap(text, width, max_lines=10, placeholder="...")]
    if len(lines) <= 1:
        return "".join(lines)
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{LINE_BREAK.join(lines)}\end{{tabular}}"


def _score(cell: Cell | None, column: Column) -> str:
    if cell is None:
        return "--"
    number = f"{cell.value:z.{column.decimals}f}"
    number = rf"\mathbf{{{number}}}" if cell.rank == 1 else number
    return f"${number}$" + (rf"\,{{\scriptsize({cell.rank})}}" if cell.rank else "")
