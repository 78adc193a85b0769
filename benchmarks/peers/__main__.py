"""Set up the peers under runs/peers: python -m benchmarks.peers [pyabsa] [setfit]

Each gets a venv and briefly trained stand-in weights. That takes a few minutes and 4 GB of disk.
Delete a peer's folder to set it up again.
"""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from aspectra.corpora.catalogue import load_benchmark
from aspectra.records import POLARITIES
from benchmarks.harness import ROOT, Command, offline
from benchmarks.peers import BERT, LABELS, MINILM, PEERS, PYTHON, READY, Labelled

TRAINING_SET, SENTENCES = "semeval/14rest", 200


class Peer(NamedTuple):
    requirements: list[str]
    pipeline: str
    download: str
    """Python that puts its encoder in the Hugging Face cache, without importing the peer."""


SETUPS = {
    "pyabsa": Peer(
        ["pyabsa==2.4.2", "update-checker<1"],
        "en_core_web_sm",
        f"import transformers as t; t.AutoModel.from_pretrained({BERT!r}); "
        f"t.AutoTokenizer.from_pretrained({BERT!r})",
    ),
    "setfit": Peer(
        ["setfit[absa]==1.2.0"],
        "en_core_web_lg",
        f"import sentence_transformers as s; s.SentenceTransformer({MINILM!r})",
    ),
}


def labelled_sentences() -> list[Labelled]:
    return [
        {
            "text": record.text,
            "aspects": [
                (opinion.aspect.start, opinion.aspect.end, opinion.polarity)
                for opinion in record.opinions
                if opinion.aspect and opinion.polarity in POLARITIES
            ],
        }
        for record in Random(0).sample(load_benchmark(TRAINING_SET, "train"), SENTENCES)
    ]


def call(command: Command, folder: Path) -> None:
    subprocess.run(command, cwd=folder, check=True)


def install_pipeline(name: str, folder: Path) -> None:
    """spaCy's pipelines are not on PyPI."""
    [packages] = folder.glob("venv/lib/*/site-packages")
    if (packages / name).exists():
        return
    if not shutil.which("micromamba"):
        return call([PYTHON, "-m", "spacy", "download", name], folder)
    with TemporaryDirectory() as scratch:
        prefix = Path(scratch, "pipeline")
        create = ["micromamba", "create", "--quiet", "--yes", "--no-deps", "--prefix", prefix]
        call([*create, "-c", "conda-forge", f"spacy-model-{name}"], folder)
        for part in prefix.glob(f"{name}*"):
            shutil.move(part, packages)


def set_up(name: str, python: str) -> None:
    peer, folder = SETUPS[name], PEERS / name
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / PYTHON).exists():
        call([python, "-m", "venv", "venv"], folder)
    # PyTorch first, or the peer's open range brings the newest release.
    for requirements in ["torch==2.13.0"], peer.requirements:
        call([PYTHON, "-m", "pip", "install", "--quiet", "--no-compile", *requirements], folder)
    install_pipeline(peer.pipeline, folder)
    call([PYTHON, "-c", peer.download], folder)
    (folder / LABELS).write_text(json.dumps(labelled_sentences()))
    train = f"from benchmarks.peers.{name} import train; train()"
    call(offline([f"PYTHONPATH={ROOT}", PYTHON, "-c", train]), folder)
    (folder / READY).touch()


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("peers", nargs="*", metavar="PEER", help="both by default")
    options.add_argument("--python", default=sys.executable, help="makes the peers' venvs")
    args = options.parse_args()
    names = args.peers or list(SETUPS)
    if unknown := set(names) - set(SETUPS):
        options.error(f"no peer {', '.join(unknown)}; there are {', '.join(SETUPS)}")
    for name in names:
        if not (PEERS / name / READY).exists():
            set_up(name, args.python)
        print(f"{name} is ready in {PEERS / name}")


if __name__ == "__main__":
    main()
