"""Which model a job runs, in a form that can be compared and sent to another process."""

import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from aspectra.analyzer import Analyzer, load
from aspectra.runtime.folder import BUNDLED


@dataclass(frozen=True)
class Model:
    """The arguments of `aspectra.load`."""

    model: Path | None = None
    themes: Path | None = None
    aspects: Sequence[str] | None = None
    classifier: Path | None = None
    convention: str | None = None
    device: str = "cpu"

    def load(self, threads: int | None = None) -> Analyzer:
        return load(**asdict(self), threads=threads)

    @property
    def folders(self) -> list[Path]:
        return [folder for folder in (self.model or BUNDLED, self.classifier) if folder]

    def checksum(self) -> int:
        """Changes with the content of the model's files and of the themes file."""
        checksum = 0
        files = [file for folder in self.folders for file in sorted(folder.rglob("*"))]
        for path in (*files, self.themes):
            if path and path.is_file() and not any(p.endswith(".partial") for p in path.parts):
                with path.open("rb") as file:
                    while block := file.read(1 << 20):
                        checksum = zlib.crc32(block, checksum)
        return checksum
