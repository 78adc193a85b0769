"""A model on disk: a folder of plain files, described by `config.json`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from aspectra.errors import AspectraError

FORMAT_VERSION = 1
BUNDLED = Path(__file__).parent.parent / "bundled" / "en"

CONFIG = "config.json"
CARD = "README.md"
TOKENIZER = "tokenizer.json"
GRAPH = "model.onnx"
WEIGHTS = "model.safetensors"


class Settings(BaseModel):
    """Typed settings, in which a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Manifest(Settings):
    format_version: int = FORMAT_VERSION
    family: str
    language: str = "en"
    """The ISO 639-1 code of the language that the model was trained on."""
    settings: dict[str, Any]
    """The family's own configuration."""

    def write(self, folder: Path) -> None:
        (folder / CONFIG).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    """Turn any failure to read a file of a model folder into one line that names the file."""
    way_out = "Copy the whole folder again, or train the model again."
    if not path.exists():
        raise AspectraError(f"The model folder {path.parent} has no {path.name}. {way_out}")
    try:
        yield path
    except AspectraError:
        raise
    except Exception as error:  # tokenizers and onnxruntime raise bare Exception
        cause = " ".join(str(error).split())[:160]
        raise AspectraError(f"{path} is damaged ({cause}). {way_out}") from error


def read_manifest(folder: Path) -> Manifest:
    if not folder.is_dir():
        raise AspectraError(
            f"There is no model folder at {folder}. Give a folder that 'aspectra train' wrote, "
            "or none for the bundled model."
        )
    with reading(folder / CONFIG) as path:
        data = json.loads(path.read_bytes())
        if data["format_version"] > FORMAT_VERSION:
            raise AspectraError(
                f"{folder} has model format {data['format_version']}, and this release reads "
                f"up to {FORMAT_VERSION}. Upgrade Aspectra."
            )
        return Manifest.model_validate(data)
