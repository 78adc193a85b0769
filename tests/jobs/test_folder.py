import pytest

from aspectra import AspectraError
from aspectra.jobs import Outputs, run
from aspectra.tables import read_results


@pytest.fixture
def exports(tmp_path):
    folder = tmp_path / "exports"
    (folder / "b").mkdir(parents=True)
    (folder / "a.csv").write_text("review,stars\nGreat lens.,5\nFlimsy strap.,2\n")
    (folder / "b" / "c.jsonl").write_text('{"text": "Slow delivery."}\n')
    (folder / ".DS_Store").write_bytes(b"\0\1")
    return folder


def test_a_folder_is_one_run_that_remembers_each_rows_file(exports, tmp_path):
    output = tmp_path / "all.jsonl"
    run(exports, Outputs(output, tmp_path / "report.html", by=["source_file"]))
    places = [(r.row, r.meta["source_file"], r.meta["source_row"]) for r in read_results(output)]
    assert places == [(1, "a.csv", 1), (2, "a.csv", 2), (3, "b/c.jsonl", 1)]


def test_output_is_not_written_where_the_next_run_would_read_it(exports):
    with pytest.raises(AspectraError, match="folder being read"):
        run(exports, Outputs(exports / "all.jsonl"))
