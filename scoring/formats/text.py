"""Decodes text as editors and spreadsheets save it: UTF-8, UTF-16, UTF-32 or Windows-1252."""

import codecs
import io
import re
from pathlib import Path

from scoring.errors import InputError
from scoring.formats.source import Source, open_source

# UTF-32 comes first, since its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old Excel file, or one with a password",
    b"%PDF-": "a PDF",
    b"PAR1": "a Parquet file",
    b"{\\rtf": "rich text",
}
_OPENING_FENCE = re.compile(rb"```\w*(?=[\r\n])")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_UTF8_CHARACTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}")
# Latin letters, punctuation and emoji in UTF-8. In Windows-1252 they would read as "Ã©" or "â€™".
_SURELY_UTF8 = re.compile(rb"[\xc2\xc3][\x80-\xbf]|\xe2\x80[\x80-\xbf]|\xf0\x9f")
# Western words never have this many accented letters in a row; Cyrillic, Greek and Asian ones do.
_FOREIGN_WORD = re.compile(rb"[\xc0-\xff][\xa1-\xff]{3}[\xc0-\xff]")


def read_text(path: Path) -> str:
    """The file's text, with "\\n" for every line end."""
    source = open_source(path)
    if source.is_workbook:
        raise InputError(f"{source.name} is a spreadsheet, but text is needed here. Save it as UTF-8 text.")
    return decode(source)


def decode(source: Source) -> str:
    return io.TextIOWrapper(io.BytesIO(as_utf8(source)), encoding="utf-8").read()


def as_utf8(source: Source) -> bytes:
    """The text as valid UTF-8 with no byte-order mark and no NUL. Bytes are smaller than a str to hold."""
    data = _recode(source)
    while data.startswith(codecs.BOM_UTF8):
        data = data[len(codecs.BOM_UTF8) :]
    data = data.removesuffix(b"\x1a")  # DOS's end-of-file mark
    if (fence := _OPENING_FENCE.match(data)) and data.rstrip().endswith(b"```"):  # pasted from a chat
        data = data[fence.end() :].rstrip().rstrip(b"`")
    if not data or data.isspace():
        raise InputError(f"{source.name} is empty. Check that it was saved or copied in full.")
    if (position := data.find(b"\0")) >= 0:
        raise InputError(
            f"{source.name}, line {_line_at(data, position)}: there is a NUL character, which can't be "
            "stored. Remove it, and save the file as UTF-8 text."
        )
    return data


def _recode(source: Source) -> bytes:
    data = source.data
    encoding = _wide_or_marked(data)
    if encoding is None:
        _refuse_binary(source)
        if data.isascii():
            return data
    try:
        return data.decode(encoding or "utf-8").encode()
    except UnicodeDecodeError as error:
        if encoding is None and (text := _as_western(data)) is not None:
            return text.encode()
        before = error.object[: error.start].decode(error.encoding, "replace").encode()
        raise InputError(
            f"{source.name}, line {_line_at(before, len(before))}: the text is cut short, mixes encodings, "
            "or isn't in UTF-8, UTF-16 or Windows-1252. Save it again as UTF-8."
        ) from error


def _wide_or_marked(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in a header's ASCII: every other byte is zero.
    even, odd = data[0:16:2], data[1:16:2]
    if odd and all(even) and not any(odd):
        return "utf-16-le"
    if odd and all(odd) and not any(even):
        return "utf-16-be"
    return None


def _refuse_binary(source: Source) -> None:
    start = source.data[:4096]
    kind = next((kind for magic, kind in _OTHER_FORMATS.items() if start.startswith(magic)), None)
    if kind is None and len(_CONTROL.findall(start)) > 2 + len(start) / 20:
        kind = "a binary file"
    if kind:
        raise InputError(f"{source.name} is {kind}, which can't be read. Save it as CSV, xlsx or UTF-8 text.")


def _as_western(data: bytes) -> str | None:
    """Nearly any bytes decode as Windows-1252, so look first for signs that they are something else."""
    utf8_characters = len(_UTF8_CHARACTER.findall(data[:1_000_000]))
    stray_bytes = data[:1_000_000].decode(errors="replace").count("\ufffd")
    if _FOREIGN_WORD.search(data) or _SURELY_UTF8.search(data) or utf8_characters > stray_bytes:
        return None
    try:
        return data.decode("cp1252")
    except UnicodeDecodeError:
        return None


def _line_at(data: bytes, position: int) -> int:
    ends = data.count(b"\n", 0, position) + data.count(b"\r", 0, position)
    return 1 + ends - data.count(b"\r\n", 0, position)
