import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import aspectra
from aspectra import AspectraError, read_themes, write_results
from aspectra.cli import app
from tests.report.worked import worked_example

EXAMPLE = Path(__file__).parents[2] / "examples" / "reviews.csv"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_results(worked_example(), "results.jsonl")


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_every_format_of_results_gives_the_same_report(suffix):
    write_results(worked_example(), f"results.{suffix}")
    run("report", "results.jsonl", "-o", "one.html", "--by", "branch")
    run("report", f"results.{suffix}", "-o", "other.html", "--by", "branch")
    assert Path("one.html").read_bytes() == Path("other.html").read_bytes()


def test_saved_themes_can_be_edited_and_applied():
    run("report", "results.jsonl", "--save-themes", "themes.toml")
    assert list(read_themes("themes.toml")) == ["Pizza", "Delivery", "Noise"]
    Path("themes.toml").write_text(Path("themes.toml").read_text().replace("Delivery", "Shipping"))
    shown = run("report", "results.jsonl", "--themes", "themes.toml")
    assert "Shipping 14 23%" in " ".join(shown.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["results.jsonl", "--save-themes", "results.jsonl"], "is an input"),
        (["results.jsonl", "-o", "report.html", "--by", "shop"], "no column 'shop'"),
        ([EXAMPLE, "-o", "report.html"], "aspectra analyze"),
    ],
)
def test_a_mistake_is_explained_and_writes_nothing(arguments, message):
    before = Path("results.jsonl").read_bytes()
    with pytest.raises(AspectraError, match=message):
        run("report", *arguments)
    assert [path.read_bytes() for path in Path().iterdir()] == [before]


def test_the_example_has_something_for_every_section():
    run("analyze", EXAMPLE, "--keep", "branch", "-o", "example.jsonl")
    summary = aspectra.summarize(aspectra.read_results("example.jsonl"), by="branch")
    assert "deliver" in summary.changes[0]["theme"].lower()
    assert summary.rating_effects[0]["high"] < 0
    assert summary.differences[0]["group"] == "Station"


def test_the_report_is_exported_without_being_imported():
    assert all(hasattr(aspectra, name) for name in aspectra.__all__)
    code = "import sys, aspectra; sys.exit('aspectra.report' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
