"""A diagnosis, for the terminal."""

from rich.console import Group
from rich.table import Column, Table

from magi._cli.views.terminal import plain
from magi._ops.doctor.findings import Diagnosis

_STYLES = {"ok": "green", "warning": "yellow", "fault": "bold red"}
_SITUATIONS = {
    "up": "Checked the running `magi up`.",
    "deployment": "Checked the deployment at MAGI_NATS_URL.",
    "client": "Checked the gateway at MAGI_URL.",
    "stopped": "Nothing is running, so this is what `magi up` would find.",
    None: "Nothing else can be checked until the settings are valid.",
}


def shown(diagnosis: Diagnosis) -> Group:
    """Checks that found the same thing, as agents on one model do, share a row."""
    alike: dict[tuple[str, str, str | None], list[str]] = {}
    for finding in diagnosis.findings:
        alike.setdefault((finding.status, finding.detail, finding.mend), []).append(finding.check)
    rows = Table.grid(Column(no_wrap=True), Column(), Column(overflow="fold"), padding=(0, 2))
    for (status, detail, mend), checks in alike.items():
        said = plain(detail) + plain(f"\n→ {mend}" if mend else "", "bold")
        rows.add_row(plain(status, _STYLES[status]), plain("\n".join(checks)), said)
    faults = sum(status == "fault" for status, _, _ in alike)
    count = {0: "No faults.", 1: "1 fault."}.get(faults, f"{faults} faults.")
    return Group(rows, plain(f"\n{_SITUATIONS[diagnosis.situation]} {count}"))
