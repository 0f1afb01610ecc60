"""`magi label`"""

from typing import Annotated

from typer import Argument, BadParameter, Option

from magi._cli.options import AsJson, ServerFlags

_MARKS: dict[str, dict[str, object]] = {
    "right": {"right": True},
    "wrong": {"right": False},
    **{word: {"verdict": word} for word in ("approve", "approved", "reject", "rejected")},
}


def label(
    case_id: Annotated[str, Argument(help="A closed case.")],
    mark: Annotated[
        str | None,
        Argument(help="right or wrong, or what it should have been: approve or reject."),
    ] = None,
    choice: Annotated[str | None, Option(help="For a choice: the right option.")] = None,
    note: Annotated[str | None, Option(help="Why.")] = None,
    remove: Annotated[bool, Option("--remove", help="Take the label away.")] = False,
    as_json: AsJson = False,
    *,
    flags: ServerFlags,
) -> None:
    """Mark a ruling right or wrong, or show its label. The ruling stays as it is."""
    from magi._cli.actions.cases import path_of
    from magi._cli.session.connect import call
    from magi._cli.views.terminal import out, plain, print_json
    from magi_shared.contract.trust import Label

    said = {"choice": choice} if choice else _MARKS.get((mark or "").strip().lower())
    if (choice and mark) or ((mark is not None or note or choice) and (remove or not said)):
        raise BadParameter(
            "say right, wrong, approve, reject or --choice OPTION, or else --remove."
        )
    path = f"{path_of(case_id)}/label"
    settings = flags.settings
    if remove:
        call(settings, "DELETE", path, repeatable=False)
        return
    body = {"json": said | {"note": note}} if said else {}
    answer = call(settings, "POST" if said else "GET", path, **body)
    if as_json:
        print_json(answer.text)
        return
    given = Label.model_validate_json(answer.content)
    council = {True: "was right", False: "was wrong", None: "gave no verdict"}[given.right]
    told = f"{given.by} says {given.answer}: the council {council}. {given.note or ''}"
    out.print(plain(told.strip()), soft_wrap=True)
