"""The commands. Each module in `commands` has a function of its own name, or a group, `app`."""

from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass
from functools import wraps
from importlib import import_module
from inspect import Signature, signature
from pkgutil import iter_modules
from typing import Annotated, Any

import typer

from magi._cli import commands

ABOUT = "Three LLM personas vote on your question, and a judge rules."

_HOMES = {"restore": "backup"}


def names() -> list[str]:
    return [*(module.name for module in iter_modules(commands.__path__)), *_HOMES]


def load(name: str) -> typer.Typer | Callable[..., object]:
    module = import_module(f"{commands.__name__}.{_HOMES.get(name, name)}")
    found: typer.Typer | Callable[..., object] = getattr(module, "app", None) or getattr(
        module, name
    )
    return found


def app_for(arguments: Sequence[str]) -> typer.Typer:
    """With only the command that is named, if one is: Typer builds every command that it has."""
    app = typer.Typer(help=ABOUT, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_options)
    for name in [name for name in names() if name in arguments[:1]] or names():
        if isinstance(command := load(name), typer.Typer):
            for each in command.registered_commands:
                each.callback = each.callback and _with_groups_spelt_out(each.callback)
            app.add_typer(command, name=name)
        else:
            app.command(name)(_with_groups_spelt_out(command))
    return app


def _with_groups_spelt_out(command: Callable[..., object]) -> Callable[..., object]:
    """Typer takes each flag as a parameter, so a dataclass of flags is replaced by its fields."""
    declared = signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in declared if is_dataclass(p.annotation)}
    parameters = [each for each in declared if each.name not in groups]
    for group in groups.values():
        parameters += signature(group).parameters.values()

    @wraps(command)
    def run(**given: object) -> object:
        for name, group in groups.items():
            given[name] = group(**{flag.name: given.pop(flag.name) for flag in fields(group)})
        return command(**given)

    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"magi {version('magi-council')}")
        raise typer.Exit


def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None: ...
