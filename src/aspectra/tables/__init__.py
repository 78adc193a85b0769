"""Users' files in and out: any export as reviews, and results in four formats."""

from aspectra.tables.columns import Columns, Layout
from aspectra.tables.flat import to_columns, to_rows
from aspectra.tables.folder import ReviewFolder
from aspectra.tables.results import read_results, write_results
from aspectra.tables.reviews import Review, Reviews, read_reviews
from aspectra.tables.table import Table, read_table

__all__ = [
    "Columns",
    "Layout",
    "Review",
    "ReviewFolder",
    "Reviews",
    "Table",
    "read_results",
    "read_reviews",
    "read_table",
    "to_columns",
    "to_rows",
    "write_results",
]
