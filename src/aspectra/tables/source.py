"""A file or standard input as bytes and as lines, unpacked if it is gzipped."""

import codecs
import io
import re
import sys
import zlib
from collections.abc import Generator, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from aspectra.errors import AspectraError, did_you_mean

STDIN = Path("-")
MAX_ROW = 16_000_000
"""Characters in one line, cell or JSON value."""
MAX_RATIO = 200
"""How many times larger than its file the content may be, once it passes `SMALL` bytes."""
SMALL = 32_000_000

_BLOCK = 1 << 16
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
# With every code page to choose from, a few curly quotes and accents come out as Czech or Russian.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_EAST_ASIAN = ("gb18030", "big5", "cp932", "cp949")


class Source:
    """One pass over an input. Its first bytes can be looked at before it is read."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path = path
        self.name = "Standard input" if path == STDIN else str(path)
        self.suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        self.encoding = encoding
        self.is_pipe = path == STDIN or not path.is_file()
        """Whether it can be read only once."""
        self._gzipped = False
        self._blocks = self._read_blocks()
        self.head = next(self._blocks, b"")

    def close(self) -> None:
        self._blocks.close()

    def seekable(self) -> IO[bytes]:
        """The content, for formats that keep their index at the end."""
        if not self.is_pipe and not self._gzipped:
            self.close()
            return self.path.open("rb")
        return io.BytesIO(b"".join(chain([self.head], self._blocks)))

    def text(self) -> Iterator[str]:
        """The content in pieces. Its encoding is settled at the first that is not ASCII."""
        blocks = chain([self.head], self._blocks)
        for block in blocks:
            if self.encoding is None and block.isascii() and b"\0" not in block:
                yield block.decode()
                continue
            block += next(blocks, b"")
            self.encoding = self.encoding or self._detect(block)
            try:
                b"a".decode(self.encoding, "replace")
                pieces = codecs.iterdecode(chain([block], blocks), self.encoding, "replace")
                yield next(pieces, "").removeprefix("\ufeff")
                yield from pieces
            except (LookupError, UnicodeError) as error:
                raise AspectraError(
                    f"{self.name} cannot be read as {self.encoding!r} ({error}). "
                    "Give --encoding a name such as utf-8, utf-16-le or cp1250."
                ) from error

    def lines(self, pieces: Iterator[str]) -> Iterator[str]:
        """Pieces of text as lines, each with its ending."""
        unfinished: list[str] = []
        size = 0
        for piece in pieces:
            unfinished.append(piece)
            size += len(piece)
            if "\n" in piece or "\r" in piece:
                lines = _LINE.findall("".join(unfinished))
                unfinished = [] if lines[-1].endswith("\n") else [lines.pop()]
                size = sum(map(len, unfinished))
                yield from lines
            elif size > MAX_ROW:
                raise self.too_long()
        yield from _LINE.findall("".join(unfinished))

    def too_long(self) -> AspectraError:
        return AspectraError(
            f"{self.name} has a row of more than {MAX_ROW:,} characters. "
            "Save it with a line for each review."
        )

    def too_packed(self) -> AspectraError:
        return AspectraError(
            f"{self.name} unpacks to more than {MAX_RATIO} times its size, which no file of "
            "reviews does. If you trust it, unpack it or save it as CSV."
        )

    def _detect(self, block: bytes) -> str:
        import chardet

        found = chardet.detect(block, include_encodings=_ENCODINGS + _EAST_ASIAN)
        if found["encoding"] is None:
            raise AspectraError(
                f"{self.name} is not text, a workbook or Parquet. Save the reviews as CSV or "
                "XLSX; if it is text, name its encoding with --encoding."
            )
        return found["encoding"]

    def _read_blocks(self) -> Generator[bytes]:
        with _open(self.path) as file:
            blocks = iter(partial(file.read, _BLOCK), b"")
            first = next(blocks, b"")
            self._gzipped = first.startswith(b"\x1f\x8b")
            try:
                stored = chain([first], blocks)
                yield from self._unpacked(stored) if self._gzipped else stored
            except zlib.error as error:
                raise AspectraError(f"{self.name} is damaged ({error}). Copy it again.") from error

    def _unpacked(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        """The gzip module reads ahead, and so cannot tell how much input gave its output."""
        member = zlib.decompressobj(wbits=31)
        held: list[bytes] = []  # a bomb is refused before any of it is analysed
        packed = size = 0
        for data in blocks:
            while data := data.lstrip(b"\0") if member.eof else data:
                member = zlib.decompressobj(wbits=31) if member.eof else member
                held.append(member.decompress(data, _BLOCK))
                rest = member.unused_data if member.eof else member.unconsumed_tail
                packed, size, data = packed + len(data) - len(rest), size + len(held[-1]), rest
                if size <= MAX_RATIO * packed:
                    yield from filter(None, held)
                    held.clear()
                elif size > SMALL:
                    raise self.too_packed()
        if not member.eof:
            raise zlib.error("it is cut short")
        yield from filter(None, held)


def _open(path: Path) -> IO[bytes]:
    if path == STDIN:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    if path.is_dir():
        raise AspectraError(f"{path} is a folder. Give one of the files in it.")
    if not path.exists():
        beside = [file.name for file in path.parent.glob("*")]
        raise AspectraError(
            f"There is no file {path}." + (did_you_mean(path.name, beside) or " Check the path.")
        )
    return path.open("rb")
