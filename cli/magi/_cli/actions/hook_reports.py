"""What `magi hook explain` and `magi hook stats` show."""

import json
from pathlib import Path

from magi._cli.views.terminal import one_line, out, plain, print_json, table
from magi._guard import decision_log, stats
from magi._guard.formats import HookInput
from magi._guard.guard import Guard, Options
from magi_shared.guard.findings import overall

_MEANINGS = {
    "allow": "allow: the rules let it run, and no model is asked.",
    "deny": "deny: the rules stop it, and no model is asked.",
    "ask": "ask: the rules leave it to you, and no model is asked.",
    "pass": "pass: the rules do not settle it, so it goes up the ladder.",
}


def explain(command: str, options: Options) -> None:
    given = HookInput("PreToolUse", "Bash", {"command": command}, Path.cwd(), None, None)
    findings = list(dict.fromkeys(Guard(given, options).findings))
    rows = [(one_line(" ".join(f.words), 60), f.outcome, one_line(f.reason, 400)) for f in findings]
    if rows:
        out.print(table(("Command", "Rules", "Why"), rows), "")
    out.print(plain(_MEANINGS[overall(findings).outcome], "bold"))


def show_stats(data_dir: Path, as_json: bool) -> None:
    entries = list(decision_log.entries(data_dir))
    steps, suggested = stats.by_step(entries), stats.suggestions(entries)
    if as_json:
        fields = {
            "calls": len(entries),
            "steps": [step._asdict() for step in steps],
            "suggestions": [each._asdict() for each in suggested],
        }
        print_json(json.dumps(fields))
        return
    if not entries:
        out.print(plain(f"The hook has logged no call in {data_dir}."))
        return
    shadowed = sum(entry.shadow for entry in entries)
    in_shadow = f", {shadowed:,} of them in shadow" if shadowed else ""
    out.print(plain(f"{len(entries):,} calls since {entries[0].time[:10]}{in_shadow}\n"))
    headings = ("Step", "Share", "Allowed", "Denied", "Asked", "Model calls", "Cost", "Median wait")
    out.print(table(headings, map(_row, steps)))
    if suggested:
        out.print("\nThese were allowed every time. A rule for one lets it run with no judge:")
    for command, times in suggested:
        rule = f"\n[[allow]]  # {times:,} times\ncommand = {json.dumps(command)}"
        out.print(plain(rule), soft_wrap=True)


def _row(step: stats.StepStats) -> list[str]:
    counts = (step.allowed, step.denied, step.asked, step.model_calls)
    cost = "unknown" if step.cost_usd is None else f"${step.cost_usd:,.2f}"
    return [
        step.step,
        f"{step.share:.0%}",
        *(f"{n:,}" for n in counts),
        cost,
        f"{step.median_s:.3f} s",
    ]
