"""Turns a file's bytes into text."""

import codecs
import logging
import re
from itertools import islice
from typing import BinaryIO

from fxflow.errors import InputError

log = logging.getLogger(__name__)

MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
WINDOWS_CODE_PAGES = [*(f"cp{n}" for n in range(1250, 1258)), "cp932", "gb18030", "cp949", "big5"]
SAMPLE_BLOCKS, BLOCK_BYTES = 8, 2**16
# Signs and the commonest accents of Windows-1252. With nothing more to go on, detectors take £ for
# Ł and Caffè for Russian.
WESTERN = re.compile(
    r"(?i)(?<![^\0-~])([áàâäåçéëíîóôöúüß]{1,2}|[èìòù]\b|ñ(?=[aeiou])|ç?[ãõ](?=[eo])"
    r"|\xa0?[€°º«»\xa0\u2013-\u201e]\xa0?|£(?![^\W\d]))(?![^\0-~])"
)


def encoding_of(file: BinaryIO, name: str, given: str | None) -> str:
    start = file.read(4)
    marked = next((encoding for mark, encoding in MARKS.items() if start.startswith(mark)), None)
    cells = [] if marked else _cells_beyond_ascii(file)
    in_utf8 = sum(cell.decode(errors="ignore").encode() == cell for cell in cells)
    if given:
        is_unicode = marked or 0 < in_utf8 == len(cells)
        if is_unicode and not _codec(given).startswith("utf"):
            raise InputError(f"{name} is Unicode, and not {given}. Leave out --encoding.")
        return marked or _codec(given)
    if marked or in_utf8 >= len(cells) / 2:  # The others are stray bytes, which reading names.
        return marked or "utf-8"
    import chardet

    sample = b" ".join(cells)
    encoding = chardet.detect(
        b"" if WESTERN.sub("", sample.decode("cp1252", "replace")).isascii() else sample,
        include_encodings=WINDOWS_CODE_PAGES,
        empty_input_encoding="cp1252",
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise not_text(name)
    example = cells[0].decode(encoding, "replace")[:30]
    log.warning("Reading %s as %s, as in %r. --encoding chooses.", name, encoding, example)
    return encoding


def not_text(name: str) -> InputError:
    return InputError(
        f"{name} is not text. Save it as CSV or xlsx, or name its encoding with --encoding, such "
        "as utf-16-le."
    )


def _codec(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise InputError(
            f"{name!r} is not an encoding. Give --encoding one such as cp1251 or shift_jis."
        ) from None
    return codecs.lookup(name).name


def _cells_beyond_ascii(file: BinaryIO) -> list[bytes]:
    """The first ones, however far into the file. Figures say nothing about an encoding."""
    file.seek(0)
    blocks = iter(lambda: file.read(BLOCK_BYTES) + file.readline(BLOCK_BYTES), b"")
    telling = islice((block for block in blocks if not block.isascii()), SAMPLE_BLOCKS)
    cells = (cell for block in telling for cell in re.split(rb'[,;"\t\r\n]', block))
    return [cell for cell in dict.fromkeys(cells) if not cell.isascii()]
