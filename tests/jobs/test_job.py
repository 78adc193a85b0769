import os
import shutil
import subprocess
import sys
import tracemalloc
from contextlib import suppress

import pytest

from aspectra import AspectraError
from aspectra.jobs import Model, Observer, Outputs, run
from aspectra.runtime.folder import BUNDLED
from aspectra.tables import Layout, read_results

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits and locks")


class Watcher(Observer):
    def __init__(self, stop_at=None):
        self.resumed, self.stop_at = 0, stop_at

    def result(self, result, resumed):
        self.resumed += resumed
        if result.row == self.stop_at:
            raise KeyboardInterrupt


@pytest.fixture
def source(tmp_path):
    rows = [f"{i},Room {i} was dirty but the staff were kind.,York\n" for i in range(60)]
    (path := tmp_path / "reviews.csv").write_text("id,text,shop\n" + "".join(rows))
    return path


@pytest.fixture
def go(source, analyzer):
    """Run the job, and give the number of rows that were taken from an earlier run."""

    def go(name="out.jsonl", stop_at=None, **options):
        watcher, outputs = Watcher(stop_at), Outputs(source.with_name(name))
        with suppress(KeyboardInterrupt):
            run(source, outputs, **options, analyzer=analyzer, observer=watcher)
        return watcher.resumed

    return go


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@posix
def test_a_killed_run_goes_on_and_ends_with_the_same_output(source, go, tmp_path):
    killed = (
        "import os, sys; from pathlib import Path; from aspectra.jobs import *\n"
        "class Killer(Observer):\n"
        "    def result(self, result, resumed):\n"
        "        if result.row == 25: os.kill(os.getpid(), 9)\n"
        "run(Path('reviews.csv'), Outputs(Path('out.xlsx')), observer=Killer())"
    )
    assert subprocess.run([sys.executable, "-c", killed], cwd=tmp_path).returncode == -9
    assert names(tmp_path) == [".out.xlsx.partial", "reviews.csv"]
    command = [sys.executable, "-m", "aspectra", "analyze", "reviews.csv", "-o", "out.xlsx"]
    again = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "Going on after row 25" in again.stderr
    go("clean.xlsx")
    assert (tmp_path / "out.xlsx").read_bytes() == (tmp_path / "clean.xlsx").read_bytes()
    assert names(tmp_path) == ["clean.xlsx", "out.xlsx", "reviews.csv"]


@posix
@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx", "parquet"])
@pytest.mark.parametrize("while_analysing", [True, False])
def test_a_full_disk_loses_no_work(go, tmp_path, suffix, while_analysing):
    import resource

    if not while_analysing:
        go(f"out.{suffix}", stop_at=60)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    if while_analysing or suffix != "jsonl":  # which needs no more room than the work took
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, limits[1]))
        try:
            with pytest.raises(AspectraError, match=r"no room.*same command again"):
                go(f"out.{suffix}")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not (tmp_path / f"out.{suffix}").exists()
    assert go(f"out.{suffix}") > (0 if while_analysing else 59)
    assert [result.row for result in read_results(tmp_path / f"out.{suffix}")] == [*range(1, 61)]


def test_changed_options_input_or_model_start_afresh(source, go, tmp_path):
    go(stop_at=20)
    assert go(stop_at=20) == 20
    assert go(stop_at=20, layout=Layout(keep=["shop"])) == 0
    source.write_text(source.read_text() + "60,Fine,Hull\n")
    assert go(stop_at=20, layout=Layout(keep=["shop"])) == 0
    model = Model(shutil.copytree(BUNDLED, tmp_path / "model"))
    go(stop_at=20, model=model)
    with (model.model / "config.json").open("a") as file:
        file.write("\n")
    assert go(model=model) == 0


def test_a_change_that_keeps_size_and_time_is_still_seen(source, go, tmp_path):
    go(stop_at=20)
    before = source.stat()
    source.write_text(source.read_text().replace("Room 7 ", "Hall 7 "))
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert go() == 7
    assert list(read_results(tmp_path / "out.jsonl"))[7].text.startswith("Hall 7")


@posix
def test_two_runs_cannot_share_an_output(source, go, analyzer, tmp_path):
    class Rival(Observer):
        def analysed(self):
            with pytest.raises(AspectraError, match="Another run"):
                go()

    run(source, Outputs(tmp_path / "out.jsonl"), analyzer=analyzer, observer=Rival())
    assert len(list(read_results(tmp_path / "out.jsonl"))) == 60


def test_memory_is_flat_in_the_number_of_rows(source, go, monkeypatch):
    monkeypatch.setattr("aspectra.analyzer.LAST_CHUNK", 4_000)
    peaks = []
    for count in (1_200, 4_800):
        source.write_text("text,note\n" + f",{'x' * 200}\n" * count)
        tracemalloc.start()
        go("out.csv", layout=Layout(keep=["note"]))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]
