"""The table, the targets and the plot."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from statistics import median

from benchmarks.contest.contenders import Round
from benchmarks.gauges import at_most

Results = Mapping[str, Mapping[int, Sequence[Round]]]
"""By contender, and then by how many ask at once."""

MAGI, BARE, DURABLE = "MAGI", "bare SDK", "LangGraph + SQLite"
UNWATCHED, SYNCED = "MAGI, unwatched", "MAGI, syncing every write"
_OURS = {MAGI, UNWATCHED, SYNCED}
_JUDGED_AT = 100


def print_table(results: Results) -> None:
    names = [field.name for field in fields(Round)]
    print(f"\nMedian (least-most)\n\n| at once | contender | {' | '.join(names)} |")
    for at_once in next(iter(results.values())):
        for contender, rounds in results.items():
            cells = (_spread([getattr(each, name) for each in rounds[at_once]]) for name in names)
            print(f"| {at_once} | {contender} | {' | '.join(cells)} |")


def meets_targets(results: Results) -> bool:
    def of(contender: str, measure: str, at_once: int = _JUDGED_AT) -> float:
        return float(median(getattr(each, measure) for each in results[contender][at_once]))

    frameworks = results.keys() - _OURS - {BARE}
    cpu, fastest = of(MAGI, "cpu_ms"), min(of(name, "cpu_ms") for name in frameworks)
    soonest = min(of(name, "p50_s") for name in frameworks)
    print(f"\nCPU a decision over the bare SDK's: {cpu / of(BARE, 'cpu_ms'):.2f}")
    met = [
        at_most("CPU over the fastest framework's", cpu / fastest, 0.75),
        at_most(
            "CPU unwatched over the bare SDK's", of(UNWATCHED, "cpu_ms") / of(BARE, "cpu_ms"), 1.3
        ),
        at_most(f"CPU over that of {DURABLE}", cpu / of(DURABLE, "cpu_ms"), 1 / 3),
        at_most(
            "One decision over its slowest call", of(MAGI, "p50_s", 1) / of(BARE, "p50_s", 1), 1.03
        ),
        at_most("p50 at 100 over the best framework's", of(MAGI, "p50_s") / soonest, 1),
    ]
    return all(met)


def plot(results: Results, file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3), layout="constrained")
    panels = {"cpu_ms": "CPU for one decision, ms", "p50_s": "Median time for one decision, s"}
    rounds = {name: results[name][_JUDGED_AT] for name in results}
    order = sorted(rounds, key=lambda name: -median(each.cpu_ms for each in rounds[name]))
    colours = ["#F97316" if name in _OURS else "#94A3B8" for name in order]
    for axes, (measure, title) in zip(
        figure.subplots(1, 2, sharey=True), panels.items(), strict=True
    ):
        values = [[getattr(each, measure) for each in rounds[name]] for name in order]
        spread = [[abs(end(each) - median(each)) for each in values] for end in (min, max)]
        bars = axes.barh(order, list(map(median, values)), xerr=spread, color=colours)
        axes.bar_label(bars, fmt="%.3g", padding=4)
        axes.set(title=title, xmargin=0.12)
        axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle(f"{_JUDGED_AT} cases at once. Less is better", fontsize=10)
    figure.savefig(file, dpi=130, metadata={"Software": None})


def _spread(values: Sequence[float]) -> str:
    if not values:
        return "failed"
    least, middle, most = (
        f"{value:.0f}" if value >= 100 else f"{value:.3g}"
        for value in (min(values), median(values), max(values))
    )
    return f"{middle} ({least}-{most})" if len(values) > 1 else middle
