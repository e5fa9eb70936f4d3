"""Decodes text as editors and spreadsheets save it: UTF-8, UTF-16, UTF-32 or Windows-1252."""

import codecs
import io
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from scoring.errors import InputError
from scoring.formats import limits
from scoring.formats.source import Source, open_source

# UTF-32 comes first, since its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old Excel file, or one with a password",
    b"%PDF-": "a PDF",
    b"PAR1": "a Parquet file",
    b"{\\rtf": "rich text",
}
_UTF8_MARKS = re.compile(rb"(?:\xef\xbb\xbf)++")
_OPENING_FENCE = re.compile(rb"```\w*(?=[\r\n])")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_UTF8_CHARACTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}")
# Latin letters, punctuation and emoji in UTF-8. In Windows-1252 they would read as "Ã©" or "â€™".
_SURELY_UTF8 = re.compile(rb"[\xc2\xc3][\x80-\xbf]|\xe2\x80[\x80-\xbf]|\xf0\x9f")
# Western words never have this many accented letters in a row; Cyrillic, Greek and Asian ones do.
_FOREIGN_WORD = re.compile(rb"[\xc0-\xff][\xa1-\xff]{3}[\xc0-\xff]")


class EmptyFile(InputError):
    pass


def is_empty(path: Path) -> bool:
    """For the few files that may be. A pipe is not looked at, since it can be read only once."""
    try:
        if path.is_file() and path.stat().st_size < 1000:
            as_utf8(open_source(path))
    except InputError as error:
        return isinstance(error, EmptyFile)
    return False


def read_text(path: Path) -> str:
    """The file's text, with "\\n" for every line end."""
    source = open_source(path)
    if source.is_workbook:
        raise InputError(f"{source.name} is a spreadsheet, but text is needed here. Save it as UTF-8 text.")
    return decode(source)


def decode(source: Source) -> str:
    if len(data := as_utf8(source)) > limits.MAX_TEXT_MEGABYTES * 1_000_000:
        raise limits.too_many(source.name, limits.MAX_TEXT_MEGABYTES, "MB of text", "Check that it is the right file.")
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8").read()


def as_utf8(source: Source) -> bytes:
    """The text as valid UTF-8 with no byte-order mark and no NUL. Bytes are smaller than a str to hold."""
    if source.utf8 is None:
        source.utf8 = _cleaned(source)
    return source.utf8


def _cleaned(source: Source) -> bytes:
    data = _recode(source)
    if marks := _UTF8_MARKS.match(data):
        data = data[marks.end() :]
    data = data.removesuffix(b"\x1a")  # DOS's end-of-file mark
    if (fence := _OPENING_FENCE.match(data)) and data.rstrip().endswith(b"```"):  # pasted from a chat
        data = data[fence.end() :].rstrip().rstrip(b"`")
    if not data or data.isspace():
        raise EmptyFile(f"{source.name} is empty. Check that it was saved or copied in full.")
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
    recoded = io.BytesIO()
    try:
        _convert(source, encoding or "utf-8", recoded)
    except UnicodeDecodeError as error:
        if encoding is None and _looks_western(data):
            with suppress(UnicodeDecodeError):
                return _convert(source, "cp1252", io.BytesIO())
        before = recoded.getvalue() + error.object[: error.start].decode(error.encoding, "replace").encode()
        raise InputError(
            f"{source.name}, line {_line_at(before, len(before))}: the text is cut short, mixes encodings, "
            "or isn't in UTF-8, UTF-16 or Windows-1252. Save it again as UTF-8."
        ) from error
    return data if encoding in (None, "utf-8") else recoded.getvalue()


def _convert(source: Source, encoding: str, recoded: io.BytesIO) -> bytes:
    """In steps, since one emoji makes Python store every character of a str in four bytes."""
    for text in codecs.iterdecode(iter(partial(io.BytesIO(source.data).read, 1 << 20), b""), encoding):
        recoded.write(text.encode())
        limits.check_size(recoded.tell(), source.name)
    return recoded.getvalue()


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


def _looks_western(data: bytes) -> bool:
    """Nearly any bytes decode as Windows-1252, so look first for signs that they are something else."""
    utf8_characters = len(_UTF8_CHARACTER.findall(data[:1_000_000]))
    stray_bytes = data[:1_000_000].decode(errors="replace").count("\ufffd")
    return not (_FOREIGN_WORD.search(data) or _SURELY_UTF8.search(data) or utf8_characters > stray_bytes)


def _line_at(data: bytes, position: int) -> int:
    ends = data.count(b"\n", 0, position) + data.count(b"\r", 0, position)
    return 1 + ends - data.count(b"\r\n", 0, position)
