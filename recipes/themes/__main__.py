"""Rebuild the bundled theme table: python -m recipes.themes REVIEWS"""

import argparse
import json
from pathlib import Path

import numpy as np

import aspectra
from aspectra.files import replacing
from aspectra.runtime.folder import BUNDLED
from aspectra.themes import ThemeFinder
from aspectra.themes.table import FOLDER, Table
from benchmarks.themes import analyse, passes
from recipes.english import labels
from recipes.themes.episodes import Episodes, catalogue
from recipes.themes.learning import Plan, learn
from recipes.themes.words import pretrained

DEV = Path(__file__).with_name("dev.json")
GENERAL = ("overall", "recommend", "product", "company")
RIVALRY = 0.4


def finish(table: Table) -> Table:
    """Name the topics, and choose the threshold that passes most of the dev cases."""
    topics = tuple(entry.names[0] for entry in catalogue()[1:] if entry.says)
    named = table.config.model_copy(
        update={"topics": topics, "general": GENERAL, "rivalry": RIVALRY}
    )
    businesses = json.loads(DEV.read_bytes())
    results = analyse(aspectra.load(), businesses)
    configs = [named.model_copy(update={"threshold": step / 100}) for step in range(-4, 24, 2)]
    tables = [Table(config, table.tokenizer, table.vectors) for config in configs]
    shares = [np.mean(passes(ThemeFinder(own), businesses, results)) for own in tables]
    best = np.convolve(shares, [1, 1, 1], "same").argmax()  # a plateau, not a lucky point
    print(f"Threshold {configs[best].threshold} passes {shares[best]:.1%} of {DEV.name}.")
    return tables[best]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path, help="the public reviews that recipes/english uses")
    parser.add_argument("--work", type=Path, default=Path("runs"), help="where to keep caches")
    parser.add_argument("-o", "--output", type=Path, default=BUNDLED / FOLDER)
    arguments = parser.parse_args()
    labelled = labels.load("train", arguments.reviews, arguments.work / "english")
    # Only the domains that the model trains on; the others stay unseen for its tests.
    sources = sorted({record.meta["source_file"] for record in labelled})
    files = [arguments.reviews / f"en-{source}.jsonl.gz" for source in sources]
    reviews = (review for path in files if path.exists() for review in labels.reviews(path))
    vocabulary, vectors = pretrained(reviews, arguments.work / "themes" / "words.safetensors")
    table = finish(learn(vocabulary, vectors, Episodes(labelled), Plan()))
    with replacing(arguments.output) as draft:
        table.save(draft)


if __name__ == "__main__":
    main()
