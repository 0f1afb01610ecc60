"""Evaluations and calibrations in the terminal."""

from magi._cli.views.terminal import one_line, out, plain, print_json, table
from magi_shared.evaluation.fitting import Calibration
from magi_shared.evaluation.report import EvaluationReport, grids, headline


def show_report(report: EvaluationReport, as_json: bool) -> None:
    if as_json:
        print_json(report.model_dump_json())
        return
    out.print(plain(headline(report), "bold"))
    for grid in grids(report):
        out.print("", table(grid.headings, grid.rows), sep="\n")
    out.print()
    for finding in report.findings:
        out.print(plain(finding), soft_wrap=True)
    for wrong in report.errors or ():
        place = f"Row {wrong.row}" if wrong.row else f"Case {wrong.case_id}"
        said = f"{place}: labelled {wrong.label}, and the council said {wrong.verdict or 'nothing'}"
        lines = [one_line(wrong.question, 300)] + [
            one_line(f"{seat.name}, {seat.vote}: {seat.reason}".rstrip(": "), 600)
            for seat in wrong.seats
        ]
        out.print(plain(f"\n{said}", "bold"), soft_wrap=True)
        out.print(plain("\n".join(f"  {line}" for line in lines if line)), soft_wrap=True)


def show_calibration(found: Calibration, as_json: bool) -> None:
    if as_json:
        print_json(found.model_dump_json())
        return
    tried = [rung for rung in found.rungs if rung.bound and rung.covered]
    # Of a run of rungs that passed, the last says it all.
    ends = [
        r
        for r, then in zip(tried, [*tried[1:], None], strict=False)
        if not (r.passed and then and then.passed)
    ]
    rows = [
        (
            str(rung.threshold),
            f"{rung.covered:,}",
            f"{rung.errors:,}",
            f"{rung.bound:.1%}",
            "passes" if rung.passed else "fails",
        )
        for rung in ends
    ]
    if rows:
        out.print(table(("Behind the ruling", "Cases", "Wrong", "Error at most", ""), rows), "")
    for line in found.ladder:
        out.print(plain(line), soft_wrap=True)
    if (fit := found.fit) and not found.ladder:
        told = (
            f"The council may decide alone with {fit.threshold} behind a ruling, which is "
            f"{fit.covered / fit.cases:.0%} of cases. With {100 * fit.confidence:g}% confidence, "
            f"at most {100 * fit.max_error:g}% of those rulings are wrong. "
            f"This rests on {found.labels:,} labels."
        )
        out.print(plain(told), soft_wrap=True)
