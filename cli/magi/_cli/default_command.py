"""A group of commands, one of which need not be named."""

from typing import Any

from typer.core import TyperGroup


def defaulting_to(name: str) -> type[TyperGroup]:
    class Group(TyperGroup):
        def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
            named = args and args[0] in (*self.commands, "--help")
            return super().parse_args(ctx, args if named else [name, *args])

    return Group
