"""A file or standard input as bytes and as lines, unpacked if it is gzipped."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Generator, Iterator
from itertools import chain
from pathlib import Path
from typing import IO

from aspectra.errors import AspectraError, did_you_mean

STDIN = Path("-")
MAX_ROW = 64_000_000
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
        self._position = 0
        self._unread, self._gzipped = b"", False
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

    def read(self, size: int = _BLOCK) -> bytes:
        """The next bytes of the file as it is stored."""
        if self._gzipped:  # small reads at first, so that the ratio shows from the first block
            size = min(size, max(128, self._position // 8))
        data, self._unread = self._unread[:size], self._unread[size:]
        data = data or self._file.read(size)
        self._position += len(data)
        return data

    def _detect(self, block: bytes) -> str:
        import chardet

        found = chardet.detect(block, include_encodings=_ENCODINGS + _EAST_ASIAN)
        if found["encoding"] is None:
            raise AspectraError(
                f"{self.name} is not text, a workbook or Parquet. Save the reviews as CSV or "
                "XLSX; if it is text, name its encoding with --encoding."
            )
        return found["encoding"]

    def _read_blocks(self) -> Generator[bytes, None, None]:
        with _open(self.path) as self._file:
            self._unread = self._file.read(2)
            self._gzipped = self._unread == b"\x1f\x8b"
            if self._gzipped:
                yield from self._unpacked()
            else:
                yield self.read() + self.read()
                yield from iter(self.read, b"")

    def _unpacked(self) -> Iterator[bytes]:
        held: list[bytes] = []  # a bomb is refused before any of it is analysed
        size = 0
        try:
            with gzip.GzipFile(fileobj=self, mode="rb") as file:  # type: ignore[call-overload]
                while block := file.read(_BLOCK):
                    held.append(block)
                    size += len(block)
                    if size <= MAX_RATIO * self._position:
                        yield from held
                        held.clear()
                    elif size > SMALL:
                        raise self.too_packed()
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise AspectraError(f"{self.name} is damaged ({error}). Copy it again.") from error
        yield from held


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
