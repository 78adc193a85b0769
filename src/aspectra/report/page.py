"""The report as one HTML file that needs no network."""

from base64 import b64encode
from hashlib import sha256
from os import PathLike
from pathlib import Path

from aspectra.files import replacing
from aspectra.report import wording
from aspectra.report.quotes import quotes_json
from aspectra.report.reviews import OUTCOMES, SIDES
from aspectra.report.statistics import ENOUGH
from aspectra.report.summary import COUNTS, Summary

TITLE = "What the reviews say"
_ASSETS = Path(__file__).parent / "assets"


def write_report(summary: Summary, path: str | PathLike[str], *, title: str | None = None) -> None:
    """Write the report. Its numbers are plain HTML; only the quotes need JavaScript."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        counted=wording.counted,
        percent=wording.percent,
        signed=wording.signed,
        thousands="{:,}".format,
    )
    environment.tests.update(
        figure=lambda part: isinstance(part, wording.Figure),
        name=lambda part: isinstance(part, wording.Name),
    )
    environment.globals.update(
        summary=summary, say=wording, SIDES=SIDES, COUNTS=COUNTS, ENOUGH=ENOUGH, OUTCOMES=OUTCOMES
    )
    quotes, quoted = quotes_json(summary)
    script = (_ASSETS / "report.js").read_text(encoding="utf-8")
    page = environment.get_template("report.html").render(
        title=title or TITLE,
        style=(_ASSETS / "report.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        quotes=quotes,
        quoted=quoted,
    )
    with replacing(Path(path)) as draft:
        draft.write_bytes(page.encode(errors="replace"))  # JSON input can hold half an emoji
