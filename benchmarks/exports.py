"""Reviews as a user's export in each format, with made-up ratings and dates."""

import csv
import gzip
import json
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path
from random import Random

import xlsxwriter
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

HEADER = ("review", "rating", "date")


def write_export(texts: Sequence[str], path: Path) -> None:
    random = Random(0)
    rows = [
        (text, str(random.randint(1, 5)), str(date(2025, 1, 1) + timedelta(random.randrange(365))))
        for text in texts
    ]
    objects = (dict(zip(HEADER, row, strict=True)) for row in rows)
    kind = path.name.removesuffix(".gz").rpartition(".")[2]
    if kind == "xlsx":
        with xlsxwriter.Workbook(path) as workbook:
            sheet = workbook.add_worksheet()
            for number, row in enumerate([HEADER, *rows]):
                for column, cell in enumerate(row):
                    sheet.write_string(number, column, cell)
    elif kind == "parquet":
        columns = [Array(cells, DataType.string()) for cells in zip(*rows, strict=True)]
        write_parquet(Table.from_arrays(columns, names=list(HEADER)), path)
    else:
        opener = gzip.open if path.suffix == ".gz" else open
        with opener(path, "wt", encoding="utf-8", newline="") as file:
            if kind == "json":
                json.dump(list(objects), file)
            elif kind == "jsonl":
                file.writelines(json.dumps(each) + "\n" for each in objects)
            elif kind == "txt":
                file.writelines(" ".join(text.split()) + "\n" for text in texts)
            else:
                dialect = "excel-tab" if kind == "tsv" else "excel"
                csv.writer(file, dialect).writerows([HEADER, *rows])
