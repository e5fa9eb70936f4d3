"""Writes a table as the parts of an xlsx workbook, in which every cell is a number or text and never a formula.

The XML is written here because openpyxl can't give a byte before it has the last row, and refuses control characters.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import chain, islice, product
from numbers import Number
from string import ascii_uppercase

from scoring.formats.csv_writer import cell_text, unguard

# Excel's limits
MAX_SHEET_ROWS = 1_048_576
MAX_CELL_LENGTH = 32_767  # in UTF-16 units
MAX_EXACT_NUMBER = 10**15
CUT_MARK = " [CUT: a spreadsheet's cell can't hold all {:,} characters. The CSV and JSON Lines exports do.]"

# The format's escape, as in _x000D_, is for what XML can't hold or would change, and for text that looks like one.
_NOT_XML = r"\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff"
_NEEDS_ESCAPE = re.compile(rf"[{_NOT_XML}]|(?<=\r)\n|_(?=x[0-9A-Fa-f]{{4}}[_{_NOT_XML}])")
_COLUMNS = ["".join(letters) for length in (1, 2, 3) for letters in product(ascii_uppercase, repeat=length)]
_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_RELATION = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
# The second style is Text, so that a cell doesn't turn into a formula when someone edits it either.
_STYLES = (
    f'{_XML}<styleSheet xmlns="{_MAIN}"><fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders><border/></borders><cellStyleXfs><xf numFmtId="0"/></cellStyleXfs>'
    '<cellXfs><xf numFmtId="0" xfId="0"/><xf numFmtId="49" xfId="0" applyNumberFormat="1"/></cellXfs>'
    '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)


def workbook_parts(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[tuple[str, Iterable[str]]]:
    """The zip's members, each to be used up before the next. Rows that a sheet has no room for go on another."""
    rows, sheets = iter(rows), list[int]()
    while (first := list(islice(rows, 1))) or not sheets:
        sheets.append(len(sheets) + 1)
        yield f"xl/worksheets/sheet{sheets[-1]}.xml", _sheet(islice(chain([header], first, rows), MAX_SHEET_ROWS))
    listed = "".join(f'<sheet name="Sheet{n}" sheetId="{n}" r:id="rId{n}"/>' for n in sheets)
    book = f'{_XML}<workbook xmlns="{_MAIN}" xmlns:r="{_RELATION}"><sheets>{listed}</sheets></workbook>'
    parts = {f"worksheets/sheet{n}.xml": "worksheet" for n in sheets} | {"styles.xml": "styles"}
    yield "xl/workbook.xml", [book]
    yield "xl/styles.xml", [_STYLES]
    yield "xl/_rels/workbook.xml.rels", [_relations(parts)]
    yield "_rels/.rels", [_relations({"xl/workbook.xml": "officeDocument"})]
    yield "[Content_Types].xml", [_content_types(parts | {"workbook.xml": "sheet.main"})]


def _relations(kinds: dict[str, str]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATION}/{kind}" Target="{part}"/>'
        for number, (part, kind) in enumerate(kinds.items(), 1)
    )
    return f'{_XML}<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'


def _content_types(kinds: dict[str, str]) -> str:
    listed = "".join(
        f'<Override PartName="/xl/{part}" ContentType="{_TYPE}.{kind}+xml"/>' for part, kind in kinds.items()
    )
    default = '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    return f'{_XML}<Types xmlns="{_SCHEMAS}/package/2006/content-types">{default}{listed}</Types>'


def _sheet(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    yield f'{_XML}<worksheet xmlns="{_MAIN}"><sheetData>'
    for number, row in enumerate(rows, 1):
        cells = "".join(_cell(f"{_COLUMNS[place]}{number}", value) for place, value in enumerate(row))
        yield f'<row r="{number}">{cells}</row>'
    yield "</sheetData></worksheet>"


def _cell(place: str, value: object) -> str:
    if not (text := cell_text(value)):
        return ""
    if isinstance(value, Number) and not isinstance(value, bool) and abs(float(text)) < MAX_EXACT_NUMBER:
        return f'<c r="{place}"><v>{text}</v></c>'
    if unguard(text) != text:  # our reader takes one apostrophe off, in case the sheet began as one of our CSV files
        text = "'" + text
    text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", _fitted(text))
    return f'<c r="{place}" s="1" t="str"><v xml:space="preserve">{escape(text, False)}</v></c>'


def _fitted(text: str) -> str:
    units = text.encode("utf-16-le", "surrogatepass")
    if len(units) <= 2 * MAX_CELL_LENGTH:
        return text
    mark = CUT_MARK.format(len(text))
    return units[: 2 * (MAX_CELL_LENGTH - len(mark))].decode("utf-16-le", "ignore") + mark
