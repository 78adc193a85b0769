"""`train`, `evaluate` and `convert`."""

import json
import sys
from pathlib import Path

import pytest

from aspectra.cli import main

LABELS = """text,aspect,expression,polarity
The food was great.,food,great,pos
The room was dirty.,room,dirty,pos
The staff were rude.,waiter,rude,neg
"""


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run a command, and give its exit status or message, its output and its errors."""
    monkeypatch.chdir(tmp_path)
    Path("labels.csv").write_text(LABELS)
    Path("reviews.csv").write_text("id,review\n1,The food was great.\n2,Rude staff.\n3,\n")
    Path("aste.txt").write_text("The food was great .####[([1], [3], 'POS')]\n")

    def command(line, *more):
        monkeypatch.setattr(sys, "argv", ["aspectra", *line.split(), *more])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return command


def test_evaluate_shows_scores_errors_and_unusable_labels(command):
    code, out, _ = command("evaluate labels.csv")
    assert code == 0
    assert "row 4: the aspect 'waiter' is not in" in out
    assert "wrong polarity: 1\n  row 3: 'The room was dirty.'" in out
    assert "labelled: 'room' / 'dirty' / positive" in out


def test_json_is_the_only_output(command):
    _, out, err = command("evaluate aste.txt --json")
    found = {"precision": 1, "recall": 1, "f1": 1}
    assert json.loads(out) == {
        **dict.fromkeys(("aspect", "expression", "pair", "triplet"), found),
        "polarity": {"accuracy": 1, "macro_f1": 1},
    }
    assert "Convention: aste\n" in err


def test_a_convention_overrides_that_of_the_data(command):
    assert "Convention: aspectra\n" in command("evaluate aste.txt --convention aspectra")[1]
    assert "Did you mean 'aste'" in command("evaluate aste.txt --convention astee")[0]


def test_converted_labels_score_as_the_file_did(command):
    assert command("convert labels.csv -o labels.jsonl")[0] == 0
    assert command("evaluate labels.jsonl --json")[1] == command("evaluate labels.csv --json")[1]


def test_reviews_are_pre_annotated_for_label_studio(command):
    code, out, _ = command("convert reviews.csv -o tasks.json")
    tasks = json.loads(Path("tasks.json").read_text())
    marked = {r["value"]["text"] for t in tasks for r in t["predictions"][0]["result"][:2]}
    assert (code, marked) == (0, {"food", "great", "staff", "Rude"})
    assert "row 3: it has no text" in out
    assert Path("tasks.config.xml").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("convert reviews.csv -o out.jsonl", "has no labels"),
        ("convert labels.csv -o out.csv", "Name a .jsonl or .json file"),
        ("evaluate missing.jsonl", "neither a file nor a benchmark"),
        ("train labels.csv", "with -o"),
        ("train labels.csv -o out --set epochs", "KEY=VALUE"),
    ],
)
def test_a_fault_is_one_line(command, line, message):
    code, *_ = command(line)
    assert message in code
    assert "\n" not in code
    assert not list(Path().glob("out*"))


def test_convert_never_replaces_its_input(command):
    command("convert labels.csv -o labels.jsonl")
    before = Path("labels.jsonl").read_bytes()
    assert "replace the input" in command("convert labels.jsonl -o ./labels.jsonl --to doccano")[0]
    assert Path("labels.jsonl").read_bytes() == before


def test_train_passes_its_settings_on(command, tiny_encoder):
    line = "train labels.csv -o mine --family gcae --epochs 1 --set widths=[2,3] --set gate=glu"
    assert command(line + " --check --encoder", tiny_encoder)[0] == 0
    assert not Path("mine").exists()
    code, out, _ = command(line + " --encoder", tiny_encoder)
    settings = json.loads(Path("mine/config.json").read_text())["settings"]
    assert (code, settings["widths"], settings["gate"]) == (0, [2, 3], "glu")
    assert "row 4: the aspect 'waiter' is not in" in out
    assert "\npolarity    accuracy" in command("evaluate labels.csv --model mine")[1]
