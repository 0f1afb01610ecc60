"""A notice as a Slack message. Pure.

Others' words go only into `rich_text`, in which Slack reads no markup and no mention.
"""

import html
from typing import Any, Literal

from magi_judge.notifications import wording
from magi_judge.notifications.standing import Open, Settled
from magi_shared.contract.notices import Button, Notice

Block = dict[str, Any]

_MOST_BUTTONS = 24
"""A row takes 25, and the link is one."""
_TOO_LONG = "This is too long to show whole, so it can be approved only in the console."


def message(notice: Notice | None, standing: Open | Settled) -> dict[str, Any]:
    """`text` is for the phone's notification. With no notice, the case has been deleted."""
    status = _status(notice, standing)
    if not notice:
        return {"text": escaped(status), "blocks": [_words(status, bold=True)]}
    headline = wording.headline(notice)
    blocks = [_words(headline, bold=True), *map(_passage, wording.passages(notice))]
    blocks.append(_words(wording.terms(notice)))
    if status:
        blocks.append(_words(status, bold=True))
    if isinstance(standing, Settled) and standing.reason:
        blocks.append(_passage(wording.Passage("Reason", wording.cut(standing.reason, 500))))
    link = {"type": "button", "action_id": "open", "text": _plain("Open in MAGI")}
    buttons = _buttons(notice) if isinstance(standing, Open) else []
    blocks.append({"type": "actions", "elements": [*buttons, link | {"url": notice.url}]})
    return {"text": escaped(f"{headline}. {status}".strip()), "blocks": blocks}


def escaped(text: str) -> str:
    return html.escape(text, quote=False)


def _status(notice: Notice | None, standing: Open | Settled) -> str:
    if isinstance(standing, Settled):
        return wording.one_line(standing.how, 1000)
    said = []
    if notice and standing.signed and (approvers := notice.pending.approvers):
        if notice.pending.options:
            so_far = ", ".join(f"{by} chose {answer}" for by, answer in standing.signed)
            said.append(f"So far {so_far}. It takes {approvers.count} who agree.")
        else:
            names = ", ".join(by for by, _ in standing.signed)
            said.append(f"{len(standing.signed)} of {approvers.count} approvals: {names}.")
    if notice and notice.pending.kind != "question" and not wording.is_whole(notice):
        said.append(_TOO_LONG)
    return wording.one_line(" ".join(said), 1000)


def _buttons(notice: Notice) -> list[Block]:
    pending, whole = notice.pending, wording.is_whole(notice)
    if pending.kind == "question":
        return []
    if options := pending.options:
        if len(options) > _MOST_BUTTONS:
            voted_for = {vote.choice for vote in notice.votes}
            options = [option for option in options if option in voted_for][:_MOST_BUTTONS]
        return [_button(notice, "choose", option) for option in options if whole]
    deny = _button(notice, "reject") | {"style": "danger"}
    return [_button(notice, "approve") | {"style": "primary"}, deny] if whole else [deny]


def _button(
    notice: Notice, says: Literal["approve", "reject", "choose"], choice: str | None = None
) -> Block:
    pending = notice.pending
    verb = {"approve": "Approve", "reject": "Deny", "choose": "Choose"}[says]
    value = Button(pending_id=pending.id, asked=pending.ts, says=says, choice=choice)
    # A new message can push another under the pointer, so the click is confirmed by name.
    about = wording.passages(notice)[0].text if pending.tool else notice.question
    return {
        "type": "button",
        "action_id": f"choose-{pending.options.index(choice)}" if choice else says,
        "text": _plain(wording.one_line(choice or verb, 70)),
        "value": value.model_dump_json(),
        "confirm": {
            "title": _plain(f"{verb} {choice or 'this'}?"),
            "text": _plain(wording.one_line(about, 290)),
            "confirm": _plain(verb),
            "deny": _plain("Go back"),
        },
    }


def _plain(text: str) -> Block:
    return {"type": "plain_text", "text": text, "emoji": False}


def _words(text: str, *, bold: bool = False) -> Block:
    return {"type": "rich_text", "elements": [_part("section", text, bold=bold)]}


def _passage(passage: wording.Passage) -> Block:
    quoted = _part("preformatted" if passage.verbatim else "quote", passage.text)
    return {"type": "rich_text", "elements": [_part("section", passage.label, bold=True), quoted]}


def _part(kind: str, text: str, *, bold: bool = False) -> Block:
    style = {"style": {"bold": True}} if bold else {}
    return {"type": f"rich_text_{kind}", "elements": [{"type": "text", "text": text, **style}]}
