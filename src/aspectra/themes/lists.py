"""A list of themes, and the TOML file that holds one."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

from aspectra.errors import AspectraError
from aspectra.files import replacing

MAX_THEMES = 1_000
MAX_CHARACTERS = 1_000_000

Themes = Mapping[str, str] | Iterable[str] | str | PathLike[str]
"""Names with descriptions, names alone, or the path of a themes file."""

_EXAMPLE = '"Delivery" = "timing of orders and how drivers behave"'
_HEADER = "# A line a theme: its name, then what it covers. Rename, merge, add or delete freely.\n"


def check_themes(themes: Themes, place: str = "The list of themes") -> dict[str, str]:
    """Names and descriptions, from any of the forms that themes come in."""
    if isinstance(themes, str | PathLike):
        return read_themes(themes)
    entries = themes.items() if isinstance(themes, Mapping) else [(name, "") for name in themes]
    checked: dict[str, str] = {}
    for name, given in entries:
        phrases = given if isinstance(given, list | tuple) else [given]
        if not isinstance(name, str) or not name.strip():
            raise AspectraError(f"{place} has {name!r} as a name. Give each theme a name in words.")
        if not all(isinstance(phrase, str) for phrase in phrases):
            raise AspectraError(
                f"{place} describes {name!r} with something other than text. "
                f"Write a line a theme, without [sections]: {_EXAMPLE}"
            )
        checked[name] = ", ".join(phrases)
    size = sum(len(name) + len(description) for name, description in checked.items())
    if len(checked) > MAX_THEMES or size > MAX_CHARACTERS:
        raise AspectraError(
            f"{place} has {len(checked):,} themes in {size:,} characters. The limits are "
            f"{MAX_THEMES:,} and {MAX_CHARACTERS:,}: merge or shorten some."
        )
    return checked


def read_themes(path: str | PathLike[str]) -> dict[str, str]:
    """The names and descriptions in a themes file, in its order."""
    path = Path(path)
    if not path.is_file():
        raise AspectraError(f"There is no themes file at {path}. Write one like this: {_EXAMPLE}")
    if path.stat().st_size > 4 * MAX_CHARACTERS:
        raise AspectraError(f"{path} is too large for a themes file, which holds: {_EXAMPLE}")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise AspectraError(f"{path} is not UTF-8, as TOML must be. Save it as UTF-8.") from error
    try:
        themes = check_themes(tomllib.loads(text), str(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise AspectraError(
            f"{path} is not a themes file: {error}. {_way_out(text, error)}"
        ) from error
    if not themes:
        raise AspectraError(f"{path} has no themes. Write a line a theme: {_EXAMPLE}")
    return themes


def _way_out(text: str, error: Exception) -> str:
    if "overwrite" in str(error):
        return "A name stands twice: join its descriptions on one line."
    if re.search(r"(^|=)\s*[“”‘’]", text, re.MULTILINE):
        return f"It has curly quotes; use straight ones: {_EXAMPLE}"
    return f"Write a line a theme, with quotes round both parts: {_EXAMPLE}"


def write_themes(themes: Mapping[str, str], path: str | PathLike[str]) -> None:
    """Save themes as a file that can be edited, and given back as `--themes`."""
    lines = [f"{_quoted(name)} = {_quoted(about)}\n" for name, about in themes.items()]
    with replacing(Path(path)) as draft:
        draft.write_text(_HEADER + "".join(lines), encoding="utf-8")


def _quoted(text: str) -> str:
    """TOML's basic strings are JSON's, except that DEL too must be escaped."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
