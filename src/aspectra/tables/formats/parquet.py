"""Parquet, a batch of rows at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched
from pathlib import Path
from typing import IO, Any

from aspectra.errors import AspectraError
from aspectra.tables.cells import Value, flatten
from aspectra.tables.source import MAX_RATIO, SMALL, Source

MAGIC = b"PAR1"
_BATCH_ROWS = 64  # few, since a batch's size is known only once it is unpacked


def read(source: Source) -> Iterator[dict[str, str]]:
    from arro3.io import read_parquet

    with source.seekable() as file:
        most = max(SMALL, MAX_RATIO * file.seek(0, 2))
        file.seek(0)
        try:
            for batch in read_parquet(file, batch_size=_BATCH_ROWS):
                if batch.nbytes > most:
                    raise source.too_packed()
                names = batch.schema.names
                for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    yield flatten(dict(zip(names, row, strict=True)))
        except GeneratorExit, KeyboardInterrupt, AspectraError:
            raise
        except BaseException as error:  # a fault in Rust arrives as no Exception
            cause = " ".join(str(error).split())[:160]
            raise AspectraError(f"{source.name} is damaged ({cause}). Copy it again.") from error


class _Sink:
    """A file that keeps its error for later: arro3 panics when a write fails."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.error: OSError | None = None
        self.read, self.seek = file.read, file.seek

    def write(self, data: bytes) -> int:
        try:
            self._file.write(data)
        except OSError as error:
            self.error = error
        return len(data)

    def flush(self) -> None:
        """Left to the closing of the file."""


def write(
    header: Sequence[str], rows: Iterable[Sequence[Value]], path: Path, types: Mapping[str, type]
) -> None:
    from arro3.core import Array, DataType, Field, RecordBatch, RecordBatchReader, Schema
    from arro3.io import write_parquet

    arrow = {int: DataType.int64(), float: DataType.float64(), str: DataType.string()}
    kinds = [arrow[types.get(name, str)] for name in header]
    schema = Schema([Field(name, kind) for name, kind in zip(header, kinds, strict=True)])

    def batches() -> Iterator[RecordBatch]:
        for part in batched(rows, 1_000, strict=False):
            columns = zip(*part, strict=True)
            arrays = [Array(list(cells), kind) for cells, kind in zip(columns, kinds, strict=True)]
            yield RecordBatch.from_arrays(arrays, schema=schema)

    with path.open("wb") as file:
        sink: Any = _Sink(file)
        reader = RecordBatchReader.from_batches(schema, batches())
        write_parquet(reader, sink, compression="zstd(3)", max_row_group_size=50_000)
        if sink.error:
            raise sink.error
