"""The audit log in the terminal."""

from magi._cli.views.terminal import complain, err, out, plain, print_json
from magi_shared.contract.audit import AuditEntry, AuditPage


def show_entries(page: AuditPage, as_json: bool) -> None:
    if as_json:
        print_json(page.model_dump_json())
        return
    for entry in page.entries:
        out.print(plain(_line(entry)), soft_wrap=True)
    if not page.entries:
        err.print("No entry matches." if page.total else "The audit log is empty.")
    elif page.next_before:
        err.print("There may be more: raise --limit.", style="dim")


def _line(entry: AuditEntry) -> str:
    about = [f"case {entry.case_id}"] if entry.case_id else []
    about += [f"{name} {value}" for name, value in entry.about.items()]
    when = f"{entry.ts.astimezone():%Y-%m-%d %H:%M:%S}"
    return " ".join(f"{when}  {entry.action:<14}  {entry.by}  {', '.join(about)}".splitlines())


def show_verification(total: int, last_sha256: str, faults: list[str]) -> None:
    for fault in faults:
        complain(fault)
    if not total:
        out.print("The audit log is empty.")
    elif not faults:
        told = f"All {total:,} entries are there, and unchanged. Keep this hash for --expect:"
        out.print(plain(f"{told}\n{last_sha256}"), soft_wrap=True)
