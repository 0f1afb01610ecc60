"""One thing that waits for a person, and where a page of such things lies in the whole."""

from datetime import datetime

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Column, Table

from magi._cli.views.terminal import exactly, one_line, plain
from magi_shared.contract.items import Input, Todo
from magi_shared.contract.oversight import Approvers
from magi_shared.contract.pending import Pending
from magi_shared.contract.waiting import Settlement, WaitingItem, WaitingPage

_CONTEXT_LINES = 20


def card(pending: Pending) -> RenderableType:
    """An answer binds the exact arguments, so none is cut."""
    parts = [plain(pending.summary)]
    if pending.kind == "approval":
        parts.append(plain(exactly(pending.input, indent=2), "cyan"))
    if pending.options:
        parts.append(plain(f"The options: {', '.join(pending.options)}"))
    if pending.linked_case_id:
        parts.append(plain(f"The council did not settle it: case {pending.linked_case_id}", "dim"))
    facts = _case_of(pending) if isinstance(pending, WaitingItem) else {}
    facts["Approvers"] = _approvers(pending.approvers) if pending.approvers else None
    if isinstance(pending, WaitingItem):
        facts |= {"Signed": _signed(pending), "Not yours": pending.why_not}
    facts["Expires"] = _local(pending.expires) if pending.expires else None
    return _panel(f"{pending.kind.capitalize()} · case {pending.case_id}", *parts, _grid(facts))


def record_card(record: Input | Todo, why_not: str | None = None) -> RenderableType:
    lines: list[str | None] = [record.title]
    if isinstance(record, Input):
        guess = f"It looks like {record.intent}, for {record.route_to}."
        lines = [
            one_line(record.content, 500),
            guess if record.intent else "Its intent is unclear.",
        ]
    else:
        lines += [record.detail, f"Due {record.due}" if record.due else None]
    body = plain("\n".join(filter(None, lines)))
    if record.cause:
        body += plain(f"\n{record.cause.message}", "red")
    kind = "Review" if isinstance(record, Todo) and record.review else record.kind.capitalize()
    facts = _grid({"Owner": record.owner, "Not yours": why_not})
    return _panel(f"{kind} · {record.id}", body, facts)


def is_cut(item: WaitingItem) -> bool:
    """Whether its card shows less than the whole question and context."""
    long = isinstance(item.context, str) and len(item.context.splitlines()) > _CONTEXT_LINES
    return long or bool(item.cut)


def extent(page: WaitingPage, kinds: list[str]) -> str:
    counts = [f"{n:,} {kind}" for kind, n in page.counts.items() if n and kind in (kinds or [kind])]
    shown = f"{page.before + 1:,} to {page.before + len(page.items):,}" if page.items else "None"
    return f"{shown} of {page.total:,} waiting: {', '.join(counts)}."


def settlement(settled: Settlement) -> str:
    if settled.how == "gone":
        return "no such audit is waiting"
    how = f"marked {settled.how}" if settled.how in ("right", "wrong") else settled.how
    return f"it was already {how}" + (f" by {settled.by}" if settled.by else "")


def _case_of(item: WaitingItem) -> dict[str, str | None]:
    """Unless a tool is called, the summary has the question already."""
    return {
        "Task": item.question if item.tool_use_id else None,
        "Context": _context(item),
        "Metadata": " ".join(f"{key}={value}" for key, value in item.metadata.items()),
        "Attached": " ".join(item.attachments),
        "Owner": item.owner,
        "Council": item.council,
        "For case": item.parent_case_id,
    }


def _context(item: WaitingItem) -> str | None:
    if not isinstance(item.context, str):
        return None if item.context is None else exactly(item.context)
    lines = item.context.splitlines()
    return "\n".join(lines[:_CONTEXT_LINES] + ["…"] * (len(lines) > _CONTEXT_LINES))


def _approvers(approvers: Approvers) -> str:
    who = f"in the group {' or '.join(approvers.groups)}" if approvers.groups else "who may approve"
    return f"Anyone {who}" + ", but not the owner" * approvers.not_requester


def _signed(item: WaitingItem) -> str | None:
    if item.needed == 1:
        return None
    answers = [signature.answer for signature in item.signatures]
    names = (f"{s.by} for {s.answer}" if item.options else s.by for s in item.signatures)
    most = max(map(answers.count, answers), default=0)
    return f"{most} of {item.needed}" + (f": {', '.join(names)}" if answers else "")


def _local(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def _grid(facts: dict[str, str | None]) -> Table:
    """A value stays in its column, where no line of it can pass for another fact."""
    grid = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for name, value in facts.items():
        if value:
            grid.add_row(name, plain(value))
    return grid


def _panel(title: str, *parts: RenderableType) -> Panel:
    heading = plain(one_line(title), "bold")
    return Panel(Group(*parts), title=heading, title_align="left", border_style="yellow")
