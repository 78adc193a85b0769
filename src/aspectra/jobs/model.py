"""Which model a job runs, in a form that can be compared and sent to another process."""

import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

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

    def portable(self) -> Self:
        """The same model, hashable, and with paths that hold in any working directory."""
        paths: dict[str, Any] = {
            k: v.resolve() for k, v in vars(self).items() if isinstance(v, Path)
        }
        return replace(self, aspects=self.aspects and tuple(self.aspects), **paths)

    def checksum(self) -> int:
        """Changes with the content of the model's files and of the themes file."""
        checksum = 0
        folders = filter(None, (self.model or BUNDLED, self.classifier))
        # A journal is hidden, and must not count if the output is in the model's folder.
        files = [file for folder in folders for file in _shown(folder)]
        for path in (*files, self.themes):
            if path and path.is_file():
                with path.open("rb") as file:
                    while block := file.read(1 << 20):
                        checksum = zlib.crc32(block, checksum)
        return checksum


def _shown(folder: Path) -> list[Path]:
    return sorted([*folder.glob("[!.]*"), *folder.glob("[!.]*/*")])
