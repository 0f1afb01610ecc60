"""A report as one HTML file that needs nothing else."""

import io
from base64 import b64encode
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from magi_shared.evaluation.report import EvaluationReport, grids, headline

_COLOURS = "#c2410c", "#1d4ed8"


def page(report: EvaluationReport) -> str:
    template = files(__package__).joinpath("evaluation_page.html").read_text("utf-8")
    drawn = Environment(autoescape=True, undefined=StrictUndefined).from_string(template)
    return drawn.render(
        report=report,
        headline=headline(report),
        grids=grids(report),
        plot=b64encode(_plot(report)).decode(),
        colours=_COLOURS,
    )


def _plot(report: EvaluationReport) -> bytes:
    """The key is left to the page: a council's name may be in a script that the font lacks."""
    figure = Figure(figsize=(8, 3.8), layout="constrained")
    axes = figure.subplots()
    for each, colour in zip(filter(None, (report, report.other)), _COLOURS, strict=False):
        coverage, errors = [p.coverage for p in each.curve], [p.error for p in each.curve]
        axes.vlines(
            coverage, [e.low for e in errors], [e.high for e in errors], colour, alpha=0.25, lw=4
        )
        axes.plot(coverage, [e.rate for e in errors], "o-", color=colour, markersize=4)
    axes.set(xlabel="Coverage: cases decided alone", ylabel="Error among them", xlim=(0, 1.02))
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)
    drawing = io.BytesIO()
    figure.savefig(drawing, format="svg", metadata={"Date": None})
    return drawing.getvalue()
