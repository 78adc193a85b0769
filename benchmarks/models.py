"""Saved models of any family on the same reviews: python -m benchmarks.models REVIEWS FOLDER ...

Each is timed through `aspectra analyze`, from the start of its process. A classifier finds no
aspects itself, so it judges those of the bundled model, whose time is included.
"""

import argparse
from pathlib import Path

from aspectra.models import family
from aspectra.runtime.folder import BUNDLED, read_manifest
from benchmarks import harness
from benchmarks.harness import print_header, print_row
from benchmarks.interfaces import through_command


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("reviews", type=Path, help=harness.REVIEWS_HELP)
    options.add_argument("folders", nargs="*", type=Path, help="as `reproduce --keep` saves them")
    options.add_argument("--texts", type=int, default=1000)
    args = options.parse_args()
    pool = harness.read_texts([args.reviews])
    sentence, reviews = harness.short_sentences(pool, 1), harness.first(pool, args.texts)

    print(harness.hardware())
    print_header("Family", "1 sentence", f"{args.texts:,} reviews", "Peak memory", "Folder", "Lost")
    for folder in BUNDLED, *args.folders:
        name = read_manifest(folder).family
        role = "--classifier" if family(name).task == "polarity" else "--model"
        one, many = (
            through_command("in.csv -o out.jsonl", texts, role, folder.resolve())
            for texts in (sentence, reviews)
        )
        size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        times = f"{one.seconds:.1f} s", f"{many.seconds:.1f} s"
        print_row(name, *times, f"{many.megabytes:,.0f} MB", f"{size / 1e6:.0f} MB", many.lost)


if __name__ == "__main__":
    main()
