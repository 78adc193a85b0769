import pytest
import xlsxwriter

from aspectra.tables import Layout, read_reviews


@pytest.fixture
def save(tmp_path):
    """Write text, bytes, or a dictionary of sheets."""

    def save(content, name="reviews.csv", encoding="utf-8"):
        path = tmp_path / name
        if isinstance(content, dict):
            with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
                for title, rows in content.items():
                    sheet = book.add_worksheet(title)
                    for place, row in enumerate(rows):
                        sheet.write_row(place, 0, row)
        else:
            path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    """The text and meta of each row of a file."""

    def read(content, name="reviews.csv", encoding="utf-8", **layout):
        reviews = read_reviews(save(content, name, encoding), Layout(**layout))
        return [(review.record.text, review.record.meta) for review in reviews]

    return read
