"""The one exception that Aspectra raises for a fault the user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class AspectraError(Exception):
    """Bad input or set-up. The message names the value, the place and the way out."""


def require(extra: str, *modules: str) -> None:
    """Fail with the install command unless the modules of an optional extra are there."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise AspectraError(
            f"This needs {' and '.join(missing)}, from the '{extra}' extra. "
            f'In a clone of Aspectra, run: pip install ".[{extra}]"'
        )


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the nearest choice; or nothing."""
    by_lower = {choice.lower(): choice for choice in choices}
    close = get_close_matches(name.lower(), by_lower, n=1)
    return f" Did you mean {by_lower[close[0]]!r}?" if close else ""
