"""A plan and its results file as a page of Markdown tables."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean, stdev

from aspectra.files import replacing
from aspectra.reproduction.plan import Experiment, Plan
from aspectra.reproduction.results import Outcome, read_outcomes


def results_file(plan: Plan, folder: Path) -> Path:
    return folder / f"{plan.family}.json"


def write_tables(plan: Plan, folder: Path) -> Path:
    path = folder / f"{plan.family}.md"
    page = tables(plan, read_outcomes(results_file(plan, folder)))
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")
    return path


def tables(plan: Plan, outcomes: Sequence[Outcome]) -> str:
    planned = {(e.set, e.variant, seed) for e, seed in plan.runs()}
    made = [outcome for outcome in outcomes if outcome.key in planned]
    first = next(iter(plan.figures))
    on_test = [f"{first}, epoch chosen on test"] if plan.chosen_on_test else []
    header = ["Variant", "Test set", "Seeds", "Dev", *plan.figures, *on_test, "Paper", "Gap"]
    header += ["CPU s to best epoch / in all"]
    lines = [
        f"# Results: {plan.family}",
        "",
        f"Written by `aspectra reproduce {plan.family}` from `{plan.family}.json`. "
        f"**{len(made)} of {len(planned)} planned runs have been made.**",
        "",
        "Figures are per cent, as the mean ± the sample deviation over seeds, at the epoch chosen "
        "on dev data unless the column says otherwise. Gap is our first figure less the paper's, "
        f"with the epoch chosen on {'test, as the paper chose' if on_test else 'dev'}. {plan.note}",
    ]
    if machines := sorted({outcome.hardware for outcome in made}):
        lines += ["", f"Hardware: {'; '.join(machines)}."]
    for name in dict.fromkeys(e.set for e in plan.experiments):
        rows = [header, ["---"] * len(header)]
        for experiment in (e for e in plan.experiments if e.set == name):
            own = [o for o in made if (o.set, o.variant) == (name, experiment.variant)]
            rows += _rows(plan, experiment, own)
        lines += ["", f"## {name}", "", *(f"| {' | '.join(row)} |" for row in rows)]
    return "\n".join(lines) + "\n"


def _rows(plan: Plan, experiment: Experiment, runs: Sequence[Outcome]) -> Iterator[list[str]]:
    """A row for each test set. What belongs to the run as a whole stands in the first."""
    for test in dict.fromkeys(["test", *experiment.published, *(runs[0].scores if runs else ())]):
        main = runs if test == "test" else []
        columns = [
            [r.scores[test][task][metric] for r in runs if task in r.scores.get(test, {})]
            for task, metric in plan.figures.values()
        ]
        if plan.chosen_on_test:
            columns.append([max(run.curves["test"]) for run in main])
        ours = columns[-1 if plan.chosen_on_test else 0]
        published = experiment.published.get(test, ())
        yield [
            experiment.variant,
            test,
            f"{len(runs)} of {len(experiment.seeds)}" if runs else "not run",
            _spread([max(run.curves["dev"]) for run in main if not experiment.whole]),
            *map(_spread, columns),
            " / ".join(f"{figure:g}" for figure in published),
            f"{100 * mean(ours) - published[0]:+.1f}" if ours and published else "",
            _cost(main),
        ]


def _spread(scores: Sequence[float]) -> str:
    if len(scores) < 2:
        return "".join(f"{100 * score:.1f}" for score in scores)
    return f"{100 * mean(scores):.1f} ± {100 * stdev(scores):.1f}"


def _cost(runs: Sequence[Outcome]) -> str:
    timed = [(r.cpu_seconds, r.epoch / len(r.curves["dev"])) for r in runs if r.cpu_seconds]
    if not timed:
        return ""
    return f"{mean(s * share for s, share in timed):.0f} / {mean(s for s, _ in timed):.0f}"
