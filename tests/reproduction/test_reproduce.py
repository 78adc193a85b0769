import pytest
from typer.testing import CliRunner

from aspectra.cli import app
from aspectra.errors import AspectraError
from aspectra.models import family
from aspectra.models.base import Schedule
from aspectra.reproduction import PUBLISHED, find_plan
from aspectra.reproduction.classifiers import ACCURACY
from aspectra.reproduction.plan import Data, Experiment, Plan
from aspectra.reproduction.results import Outcome, read_outcomes
from aspectra.reproduction.tables import tables
from aspectra.training import loop
from tests.models.classifiers import unseen, write_vectors
from tests.samples import labelled


@pytest.fixture
def plan(tmp_path, monkeypatch):
    config = {"encoder": write_vectors(tmp_path / "vectors.txt"), "filters": 4}
    short = {"epochs": 3}
    experiments = [
        Experiment("toy", "glu", 1, config | {"gate": "glu"}, short, (1,)),
        Experiment("toy", "gtru", 5, config, short, (1, 2), True, {"test": (50.0,)}),
    ]
    data = Data(labelled(), labelled()[:3], {"test": unseen(), "hard": labelled()[3:5]})
    toy = Plan("gcae", experiments, lambda _: data, ACCURACY, chosen_on_test=True)
    monkeypatch.setattr("aspectra.reproduction.gcae.PLAN", toy)
    return toy


def reproduce(folder, *options):
    arguments = ["reproduce", "gcae", "-o", str(folder), *options]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_headline_runs_come_first_and_finished_ones_are_not_repeated(plan, tmp_path):
    assert [(e.variant, seed) for e, seed in plan.runs()] == [("gtru", 1), ("gtru", 2), ("glu", 1)]
    folder = tmp_path / "results"
    reproduce(folder, "--headline", "--seed", "2")
    [first] = read_outcomes(folder / "gcae.json")
    assert first.command == "aspectra reproduce gcae --set toy --variant gtru --seed 2"
    assert first.curves["test"][first.epoch - 1] == pytest.approx(
        first.scores["test"]["polarity"]["accuracy"], abs=1e-4
    )
    assert "| glu | test | not run |" in (folder / "gcae.md").read_text()
    assert "Runs to make: 2" in reproduce(folder, "--list").output
    reproduce(folder)
    assert first in read_outcomes(folder / "gcae.json")
    assert "3 of 3 planned runs" in (folder / "gcae.md").read_text()
    assert {path.name for path in folder.iterdir()} == {"gcae.json", "gcae.md"}


def test_a_stopped_run_goes_on_to_the_same_result(plan, tmp_path, monkeypatch):
    reproduce(tmp_path / "whole", "--variant", "glu")
    step = loop._step

    def stop_in_the_last_epoch(run, *arguments):
        if run.progress.epoch == 2:
            raise KeyboardInterrupt
        step(run, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(loop, "CHECKPOINT_SECONDS", 0)
        patch.setattr(loop, "_step", stop_in_the_last_epoch)
        assert reproduce(tmp_path / "stopped", "--variant", "glu").exit_code
    assert "Going on from epoch" in reproduce(tmp_path / "stopped", "--variant", "glu").output
    [whole], [stopped] = (read_outcomes(tmp_path / n / "gcae.json") for n in ("whole", "stopped"))
    assert (stopped.scores, stopped.curves) == (whole.scores, whole.curves)
    assert stopped.cpu_seconds is None


def test_the_table_keeps_the_two_ways_of_choosing_an_epoch_apart(plan):
    def outcome(seed, test):
        about = dict.fromkeys(("command", "commit", "hardware", "finished"), "x")
        curves = {"dev": [0.9, 0.8], "test": test}
        scores = {"test": {"polarity": {"accuracy": test[0]}}}
        run = {"set": "toy", "variant": "gtru", "seed": seed, "config": {}, "schedule": {}}
        return Outcome(**about, **run, cpu_seconds=10, epoch=1, curves=curves, scores=scores)

    page = tables(plan, [outcome(1, [0.4, 0.6]), outcome(2, [0.5, 0.3])])
    assert "| Accuracy | Accuracy, epoch chosen on test | Paper | Gap |" in page
    assert "| 2 of 2 | 90.0 ± 0.0 | 45.0 ± 7.1 | 55.0 ± 7.1 | 50 | +5.0 | 5 / 10 |" in page


def test_wrong_names_and_foreign_files_are_refused(plan, tmp_path):
    with pytest.raises(AspectraError, match="Did you mean 'gtru'"):
        plan.runs(variants=["gtruu"])
    with pytest.raises(AspectraError, match="No run of gcae"):
        plan.runs(seeds=[9])
    with pytest.raises(AspectraError, match="no paper to reproduce for 'span'"):
        find_plan("span")
    (tmp_path / "gcae.json").write_text("[1]")
    with pytest.raises(AspectraError, match="not a results file"):
        reproduce(tmp_path)
    assert (tmp_path / "gcae.json").read_text() == "[1]"


@pytest.mark.parametrize("name", PUBLISHED)
def test_every_planned_run_has_valid_settings_and_a_name_of_its_own(name):
    experiments = find_plan(name).experiments
    for experiment in experiments:
        family(name).config_type.model_validate(experiment.config)
        Schedule.model_validate(experiment.schedule)
    assert len({(e.set, e.variant) for e in experiments}) == len(experiments) > 0
