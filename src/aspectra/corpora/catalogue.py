"""The public benchmarks, each pinned to a commit of its origin and checked against its hash."""

import hashlib
import json
import os
from dataclasses import replace
from functools import cache
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

from pydantic import BaseModel

from aspectra.corpora.formats import read_labelled, read_labels
from aspectra.corpora.notes import Labels
from aspectra.errors import AspectraError, did_you_mean
from aspectra.files import replacing
from aspectra.records import Result

ORIGIN = "https://raw.githubusercontent.com"


class Pinned(BaseModel):
    file: str
    """Its place in the data folder."""
    path: str
    """Its place in the origin's repository."""
    sha256: str


class Collection(BaseModel):
    """Benchmarks that share an origin."""

    repository: str
    commit: str
    authors: str
    terms: str
    convention: str | None = None
    """Set where it is not the usual one for the files' format."""
    benchmarks: dict[str, dict[str, Pinned]]
    """The splits of each benchmark."""


@cache
def catalogue() -> dict[str, Collection]:
    """The collection of each benchmark, by the benchmark's name."""
    entries = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    collections = map(Collection.model_validate, entries)
    return {name: collection for collection in collections for name in collection.benchmarks}


def data_folder() -> Path:
    if folder := os.environ.get("ASPECTRA_DATA"):
        return Path(folder)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "aspectra" / "data"


def splits(name: str) -> dict[str, Pinned]:
    if name not in catalogue():
        raise AspectraError(
            f"{name!r} is neither a file nor a benchmark; docs/data.md lists the benchmarks."
            + did_you_mean(name, catalogue())
        )
    return catalogue()[name].benchmarks[name]


def fetch(name: str, split: str) -> Path:
    """The file of a split, downloaded if the data folder does not have it."""
    if split not in splits(name):
        raise AspectraError(f"{name} has no {split} split. It has: {', '.join(splits(name))}.")
    collection, pinned = catalogue()[name], splits(name)[split]
    path = data_folder() / pinned.file
    url = f"{ORIGIN}/{collection.repository}/{collection.commit}/{quote(pinned.path)}"
    cached = path.exists()
    content = path.read_bytes() if cached else _download(url, path)
    if hashlib.sha256(content).hexdigest() != pinned.sha256:
        way_out = f"Delete {path} to fetch it again." if cached else "Try again later."
        raise AspectraError(f"The {split} file of {name} is not the published one. {way_out}")
    if not cached:
        with replacing(path) as draft:
            draft.write_bytes(content)
    return path


def _download(url: str, path: Path) -> bytes:
    try:
        with urlopen(url, timeout=30) as response:
            return bytes(response.read())
    except (OSError, HTTPException) as error:
        raise AspectraError(
            f"Cannot download {url} ({error}). Save it as {path}, or set ASPECTRA_DATA to a "
            "folder that has it."
        ) from error


def load_benchmark(name: str, split: str) -> list[Result]:
    return _under_convention(name, read_labelled(fetch(name, split)))


def _under_convention(name: str, records: list[Result]) -> list[Result]:
    if convention := catalogue()[name].convention:
        return [replace(record, convention=convention) for record in records]
    return records


def is_benchmark(data: str | Path) -> bool:
    """A file of the same name comes first."""
    return str(data) in catalogue() and not Path(data).is_file()


def load_labels(data: str | Path, split: str) -> Labels:
    """A labelled file whole, or the split of the benchmark of that name, with rows and notes."""
    if Path(data).is_file():
        return read_labels(Path(data))
    name = str(data)
    if not is_benchmark(name) and Path(data).is_dir():
        raise AspectraError(f"{data} is a folder. Give a labelled file, or a benchmark's name.")
    labels = read_labels(fetch(name, split))
    return Labels(f"{name} ({split})", _under_convention(name, labels.records), labels.notes)


def load_labelled(data: str | Path, split: str) -> list[Result]:
    """Only the records of `load_labels`."""
    return load_labels(data, split).records


def load_split(data: str, split: str | None, usual: str) -> Labels:
    """As `load_labels`, for a split that the user may have named."""
    if split and Path(data).is_file():
        raise AspectraError(f"{data} is a file, and only a benchmark has splits. Drop --split.")
    return load_labels(data, split or usual)
