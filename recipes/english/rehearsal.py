"""Choose the sentences that fine-tuning rehearses: python -m recipes.english.rehearsal [CASES ...]

They come from those written for the project, so the package ships no one else's text. A sentence
that is in a dev or test file, or in one of the JSON Lines files named, is left out.
"""

import json
import sys
from pathlib import Path
from random import Random
from typing import Any

from aspectra.corpora.leakage import HeldOut
from aspectra.training.finetuning import REHEARSAL
from recipes.english.labels import LABELS

COUNT = 1_000


def _rows(paths: list[Path]) -> list[dict[str, Any]]:
    return [json.loads(line) for path in sorted(paths) for line in path.read_bytes().splitlines()]


def _line(row: dict[str, Any]) -> str:
    opinions = [
        {
            "aspect": None if a0 is None else {"start": a0, "end": a1},
            "expression": {"start": e0, "end": e1},
            "polarity": polarity,
        }
        for a0, a1, e0, e1, polarity, _ in row["opinions"]
    ]
    record = {"text": row["text"], "opinions": opinions}
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n"


def main(cases: list[Path]) -> None:
    protected = _rows([*LABELS.glob("dev/*"), *LABELS.glob("test/*"), *cases])
    held_out = HeldOut(row["text"] for row in protected if "text" in row)
    written = {row["text"]: row for row in _rows([*LABELS.glob("train/written-*.jsonl")])}
    pool = [row for text, row in written.items() if text not in held_out]
    REHEARSAL.write_text("".join(map(_line, Random(0).sample(pool, COUNT))), encoding="utf-8")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
