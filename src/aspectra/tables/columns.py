"""Choose the text, title, rating, date and id columns of a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from aspectra.errors import AspectraError, did_you_mean
from aspectra.tables import names
from aspectra.tables.cells import DamagedRow, is_missing, number, plain
from aspectra.tables.dates import DateOrder, readings
from aspectra.tables.ratings import parse_rating
from aspectra.tables.table import Format, Table

NONE = "none"


@dataclass(frozen=True)
class Layout:
    """What the user says of a file. The rest is found; a column named "none" is left out."""

    text: Sequence[str] = ()
    title: str | None = None
    rating: str | None = None
    date: str | None = None
    id: str | None = None
    keep: Sequence[str] = ()
    date_order: DateOrder | None = None
    sheet: str | None = None
    encoding: str | None = None
    format: Format | None = None


@dataclass(frozen=True)
class Columns:
    """The columns that are read, by their names in the header."""

    text: tuple[str, ...]
    title: str | None
    rating: str | None
    date: str | None
    id: str | None
    keep: tuple[str, ...]


@dataclass(frozen=True)
class _Column:
    name: str
    caption: str
    values: list[str]

    def says(self, test: Callable[[str], bool]) -> bool:
        return test(self.name) or (bool(self.caption) and test(self.caption))

    def rank(self, role: names.Role) -> int | None:
        ranks = [names.rank(self.name, role), names.rank(self.name.rpartition(".")[2], role)]
        parent = self.name.rpartition(".")[0]
        if parent and (names.is_other(parent) or (role == "id" and not names.names_text(parent))):
            return None  # product.title, user.id
        return next((rank for rank in ranks if rank is not None), None)

    def mostly(self, test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(value)) for value in self.values) > len(self.values)

    @property
    def length(self) -> float:
        """The mean number of words; three characters count as one where there are no spaces."""
        return fmean([_n_words(value) for value in self.values] or [0])

    @property
    def is_ticked(self) -> bool:
        """Whether it says no more than yes or no."""
        return {plain(value) for value in self.values} <= {"yes", "no", "y", "n", "true", "false"}

    @property
    def repeats(self) -> bool:
        """Whether it holds a few fixed choices, as a product name or a survey's scale does."""
        return 4 * len(set(self.values)) <= len(self.values)


def find_columns(table: Table, sample: Sequence[list[str]], layout: Layout) -> Columns:
    rows = [row for row in sample if not isinstance(row, DamagedRow)]
    captions = table.captions or [""] * len(table.header)
    columns = [
        _Column(name, caption, [row[i] for row in rows if not is_missing(row[i])][:200])
        for i, (name, caption) in enumerate(zip(table.header, captions, strict=True))
    ]
    text = tuple(dict.fromkeys(look_up(table, name) for name in layout.text))
    given = (layout.title, layout.rating, layout.date, layout.id)
    taken = {*text, *(look_up(table, name) for name in given if name and name.lower() != NONE)}
    free = [c for c in columns if c.name not in taken and not c.says(names.is_reply)]
    text = text or _text(free, table)

    def choose(name: str | None, find: Callable[[list[_Column]], _Column | None]) -> str | None:
        if name is not None:
            return look_up(table, name) if name and name.lower() != NONE else None
        found = find([column for column in free if column.name not in {*taken, *text}])
        taken.update([found.name] if found else [])
        return found.name if found else None

    title = choose(layout.title, _title) if layout.title or not layout.text else None
    return Columns(
        text=text,
        title=None if title in text else title,
        rating=choose(layout.rating, _rating),
        date=choose(layout.date, _date),
        id=choose(layout.id, _id),
        keep=tuple(dict.fromkeys(look_up(table, name) for name in layout.keep)),
    )


def look_up(table: Table, name: str) -> str:
    """The header's own spelling of a name, or of the wording of a survey's question."""
    if name in table.header:
        return name
    for labels in (table.header, table.captions):
        for column, label in zip(table.header, labels, strict=False):
            if names.spelled(label) == names.spelled(name) != "":
                return column
    raise AspectraError(
        f"{table.source.name} has no column {name!r}. Its columns are {_listed(table.header)}."
        + did_you_mean(name, table.header)
    )


def _text(columns: list[_Column], table: Table) -> tuple[str, ...]:
    if len(table.header) == 1 and columns:
        return (columns[0].name,)
    worded = [c for c in columns if c.rank("text") == 0 or not c.mostly(_is_no_text)]
    prose = [
        column
        for column in worded
        if column.length >= 2 and not column.repeats and not column.says(names.is_other)
    ]
    sides = [c for c in worded if c.rank("side") is not None and not c.is_ticked]
    named = [column for column in worded if column.rank("text") is not None]
    if not all(names.is_doubtful(column.name) for column in named):
        named = [column for column in named if not names.is_doubtful(column.name)]
    # A blank or one-word `Content` beside a wordy `Comment` is not the review.
    main = _best([column for column in named if column in prose], "text")
    if main is None and not sides:
        sure = [c for c in named if not prose or not names.is_doubtful(c.name)]
        main = _best([c for c in sure if c.values] or sure, "text")
    questions = [
        column
        for column in worded
        if ("Open-Ended" in column.caption and not column.says(names.is_other))
        or (column in prose and column.says(names.is_question) and _is_open(column))
    ]
    if main or sides or questions:
        more = [column for column in prose if names.is_more_comments(column.name)]
        chosen = [main, *sides, *questions, *more]
        return tuple(column.name for column in columns if column in chosen)
    candidates = [column for column in prose if column.rank("title") is None] or prose
    hinted = [c for c in candidates if c.says(lambda name: names.hints_at(name, "text"))]
    candidates = hinted or [column for column in candidates if column.length >= 3]
    if len(candidates) == 1:
        return (candidates[0].name,)
    if candidates:
        raise AspectraError(
            f"Several columns of {table.source.name} look like review text: "
            f"{_listed([column.name for column in candidates])}. "
            "Choose with --text-column, once for each that you want."
        )
    raise AspectraError(
        f"No column of {table.source.name} looks like review text. Its columns are "
        f"{_listed(table.header)}. Name the right one with --text-column."
    )


def _is_open(question: _Column) -> bool:
    """Whether the answers were typed. Choices such as "Very satisfied" are short."""
    invites = question.says(lambda name: "comment" in name.lower() or "feedback" in name.lower())
    return invites or max(map(_n_words, question.values)) >= 4 or question.length >= 3


def _title(columns: list[_Column]) -> _Column | None:
    # A `title` that many rows share is the product's.
    return _best(
        [
            column
            for column in columns
            if not column.mostly(_is_no_text)
            and ("review" in column.name.lower() or not (column.values and column.repeats))
        ],
        "title",
    )


def _rating(columns: list[_Column]) -> _Column | None:
    rated = [c for c in columns if c.mostly(lambda value: parse_rating(value) is not None)]
    starred = [c for c in rated if c.mostly(lambda value: "star" in value or "★" in value)]
    blank = [column for column in columns if not column.values]
    return _best(rated, "rating") or _hinted(rated, "rating", starred) or _best(blank, "rating")


def _date(columns: list[_Column]) -> _Column | None:
    dated = [column for column in columns if column.mostly(readings)]
    spelled_out = [
        column
        for column in dated
        if column.name.startswith("column ") and column.mostly(lambda v: number(v) is None)
    ]
    blank = [column for column in columns if not column.values]
    return _best(dated, "date") or _hinted(dated, "date", spelled_out) or _best(blank, "date")


def _id(columns: list[_Column]) -> _Column | None:
    return _best([c for c in columns if not any("@" in value for value in c.values)], "id")


def _best(columns: list[_Column], role: names.Role) -> _Column | None:
    named = [column for column in columns if column.rank(role) is not None]
    return min(named, key=lambda column: column.rank(role) or 0, default=None)


def _hinted(columns: list[_Column], role: names.Role, others: list[_Column]) -> _Column | None:
    hinted = [c for c in columns if c.says(lambda name: names.hints_at(name, role))]
    overall = [c for c in hinted if c.says(lambda name: "overall" in name.lower())]
    return next(iter(overall + hinted + others), None)


def _is_no_text(value: str) -> bool:
    word = value.strip()
    is_address = " " not in word and ("@" in word or "://" in word)
    is_typed = parse_rating(word) is not None and word[:1].isdigit()
    if len(word) < 40 and word[:1].isdigit() and readings(word):
        return True
    return is_address or is_typed or word.startswith(("{", "[{")) or number(word) is not None


def _n_words(value: str) -> float:
    return max(len(value.split()), sum(char >= "\u2e80" for char in value[:60]) / 3)


def _listed(header: Sequence[str]) -> str:
    shown = ", ".join(" ".join(name.split())[:60] for name in header[:40])
    return shown + (f" and {len(header) - 40} more" if len(header) > 40 else "")
