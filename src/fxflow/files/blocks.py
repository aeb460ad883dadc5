"""Cuts delimited text into blocks of whole rows, which Arrow can parse without loss.

Arrow drops the quotes of a cell such as `"Acme" Ltd`, and lets a quote that is never closed
swallow the rest of the file. So the first kind is quoted properly here, and the second refused.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TextIO

import pyarrow as pa
import pyarrow.compute as pc

from fxflow.errors import InputError
from fxflow.files import limits

INSIDE_QUOTES = r'[^"]*+(?:""[^"]*+)*+'


class Block(NamedTuple):
    #: In UTF-8.
    content: bytes
    lines: int


@dataclass(frozen=True)
class Cutter:
    name: str
    delimiter: str
    #: A space follows each delimiter.
    is_spaced: bool = False
    minds_quotes: bool = True

    def blocks(self, file: TextIO, characters: int) -> Iterator[Block]:
        """`file` keeps line ends as they are, and escapes bytes that it cannot decode."""
        first = 1
        while text := file.read(characters):
            begun = len(text) - 1 - max(text.rfind("\n"), text.rfind("\r"))
            text += self._rest_of_line(file, begun)
            # Files that were joined end to end each bring their byte-order mark.
            text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n")
            if self.minds_quotes and '"' in text and not self._is_well_quoted(text):
                text = "".join(self._mended(text, file, first))
            if self.is_spaced:
                spaces = rf'(?<![^{self._ends}]) *("{INSIDE_QUOTES}")|(?<=[{self._ends}]) +'
                text = re.sub(spaces, r"\1", text)
            lines = _line_ends(text)
            yield Block(self._encoded(text, file, first), lines)
            first += lines

    @property
    def _ends(self) -> str:
        return rf"\x{ord(self.delimiter):02x}\r\n"

    @property
    def _cell(self) -> str:
        lead = " *+" if self.is_spaced else ""
        return rf'{lead}(?:"{INSIDE_QUOTES}" *|[^"{self._ends}][^{self._ends}]*+|)'

    def _is_well_quoted(self, text: str) -> bool:
        """By RE2, which is many times faster than Python's search but lacks `*+`."""
        cell = self._cell.replace("*+", "*")
        content = pa.scalar(text.encode(errors="replace"))
        pattern = f"^(?:{cell}[{self._ends}])*{cell}$"
        return not self.is_spaced and bool(pc.match_substring_regex(content, pattern).as_py())

    def _mended(self, text: str, file: TextIO, first: int) -> Iterator[str]:
        ends = self._ends
        sound = re.compile(rf"(?:{self._cell}(?:[{ends}]|\Z))*+")
        # Such as `"A" and "B" Ltd`, `"Acme, Inc" Ltd` and `"the "Blue", fund"`.
        kinds = rf'(?:"[^"{ends}]*"[^"{ends}]*)+|"[^"\r\n]*"[^"{ends}]*|"[^\r\n]*?"'
        misquoted = re.compile(rf" *(?:{kinds})(?![^{ends}])")
        unclosed = re.compile(rf' *"{INSIDE_QUOTES}\Z')
        at = 0
        while (found := sound.match(text, at)) and (end := found.end()) < len(text):
            yield text[at:end]
            is_open = unclosed.match(text, end)
            if not is_open and (cell := misquoted.match(text, end)):
                yield '"' + cell[0].replace('"', '""') + '"'
                at = cell.end()
                continue
            first += _line_ends(text[:end])
            is_cut = is_open and len(text) - end <= 2 * limits.CELL_CHARACTERS
            if not is_cut or not (more := self._rest_of_cell(file)):
                raise InputError(
                    f'Line {first} of {self.name} has a quote (") that is never closed, or a cell '
                    f"of over {limits.CELL_CHARACTERS:,} characters. Close the quote or delete it."
                )
            text, at = text[end:] + more, 0
        yield text[at:]

    def _rest_of_cell(self, file: TextIO) -> str:
        lines, size = [], 0
        while size <= limits.CELL_CHARACTERS and (line := self._rest_of_line(file)):
            lines.append(line)
            size += len(line)
            if line.count('"') % 2:
                break
        return "".join(lines)

    def _rest_of_line(self, file: TextIO, begun: int = 0) -> str:
        rest = file.readline(limits.LINE_CHARACTERS + 1)
        if begun + len(rest) > limits.LINE_CHARACTERS:
            raise InputError(
                f"{self.name} has a line of over {limits.LINE_CHARACTERS:,} characters, which is "
                "the limit. Save it as CSV, with a line for each row."
            )
        return rest

    def _encoded(self, text: str, file: TextIO, first: int) -> bytes:
        try:
            return text.encode()
        except UnicodeEncodeError as error:
            raise InputError(
                f"Line {first + _line_ends(text[: error.start])} of {self.name} is not "
                f"{file.encoding.removesuffix('-sig')} like the rest. Retype its accents and "
                "signs, or name the file's encoding with --encoding, such as cp1252."
            ) from None


def _line_ends(text: str) -> int:
    return text.count("\n") or text.count("\r")
