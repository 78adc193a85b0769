import json
import subprocess
import sys

import pytest

from aspectra.cli import main
from aspectra.tables import read_results

REVIEWS = """id,title,text,stars,shop,email
1,Great food,The service was dreadful.,3,York,one@example.com
2,,,5,York,two@example.com
3,,La comida estaba fría y el camarero fue grosero.,1,Hull,three@example.com
4,,The room was dirty.,2,Hull,four@example.com
"""


@pytest.fixture
def analyze(tmp_path, monkeypatch, capsys):
    """Run the command, and give its exit status or message, its output and its errors."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "reviews.csv").write_text(REVIEWS, encoding="utf-8")

    def analyze(arguments):
        monkeypatch.setattr(sys, "argv", ["aspectra", "analyze", *arguments.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return analyze


def test_every_row_gets_one_result_in_order(analyze):
    code, out, err = analyze("reviews.csv -o - --keep shop")
    rows = [json.loads(line) for line in out.splitlines()]
    assert code == 0
    assert [row["status"] for row in rows] == ["ok", "empty", "unsupported_language", "ok"]
    assert rows[0]["meta"] == {"rating": 3, "id": "1", "shop": "York"}
    columns = {o["aspect"]["text"]: o["column"] for o in rows[0]["opinions"] if o["aspect"]}
    assert columns == {"food": "title", "service": "text"}
    assert "text 'text', title 'title', rating 'stars'" in err
    assert "4 rows (1 empty, 1 in another language)" in err


def test_without_an_output_a_summary_is_printed(analyze, tmp_path):
    code, out, err = analyze("reviews.csv --quiet")
    assert (code, err) == (0, "")
    assert "complaints" in out
    assert [path.name for path in tmp_path.iterdir()] == ["reviews.csv"]


def test_a_table_a_report_and_themes_in_one_run(analyze, tmp_path):
    (tmp_path / "mine.toml").write_text('"Cleanliness" = "dirty or clean rooms"\n')
    outputs = "-o new/out.xlsx --report out.html --save-themes saved.toml"
    assert analyze(f"reviews.csv {outputs} --by SHOP --themes mine.toml")[:2] == (0, "")
    last = list(read_results(tmp_path / "new" / "out.xlsx"))[-1]
    assert (last.meta["shop"], last.opinions[0].theme) == ("Hull", "Cleanliness")
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "Hull" in page and "@example.com" not in page
    assert "Cleanliness" in (tmp_path / "saved.toml").read_text(encoding="utf-8")


def test_named_aspects(analyze):
    out = analyze("reviews.csv -o - --aspects service,parking")[1]
    assert [o["theme"] for o in json.loads(out.splitlines()[0])["opinions"]] == ["service"]


def test_standard_input_streams():
    command = [sys.executable, "-m", "aspectra", "analyze", "-o", "-", "-q"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        process.stdin.write(b"Good food, bad wine\n" + (b" " * 80 + b"\n") * 900)
        process.stdin.flush()
        first = json.loads(process.stdout.readline())  # while the input is still open
        process.stdout.close()  # as `head` does
        process.stdin.close()
        assert process.stderr.read() == b""
    assert first["text"] == "Good food, bad wine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("review.csv", "Did you mean 'reviews.csv'?"),
        ("reviews.csv --text-column txt -o out.csv", "Did you mean 'text'?"),
        ("reviews.csv --by branch", "no column 'branch'"),
        ("reviews.csv --encoding rot13", "--encoding"),
        ("reviews.csv --model nowhere -o out.csv", "no model folder"),
        ("reviews.csv -o ./reviews.csv", "is an input"),
        ("reviews.csv --save-themes reviews.csv", "is an input"),
        ("reviews.csv -o out.csv --save-themes out.csv", "two outputs"),
        ("reviews.csv -o out.txt", ".jsonl, .csv, .xlsx or .parquet"),
        ("reviews.csv -o reviews.csv/out.csv", "Cannot write"),
    ],
)
def test_bad_input_gives_one_line_and_touches_nothing(analyze, tmp_path, arguments, message):
    line, out, _ = analyze(arguments)
    assert message in line and "\n" not in line and not out
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == [REVIEWS]
