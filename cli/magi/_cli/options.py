"""Options that several commands share, and the settings that they make."""

from dataclasses import asdict, dataclass
from functools import cached_property
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import BadParameter, Option

if TYPE_CHECKING:
    from magi_shared.settings import Settings

Url = Annotated[str | None, Option(help="A running gateway. Also MAGI_URL.")]
Model = Annotated[
    str | None,
    Option(help="Such as anthropic:ID, openai:ID, ollama:ID or local:capable. Also MAGI_MODEL."),
]
DataDir = Annotated[Path | None, Option(help="Where cases are kept. Also MAGI_DATA_DIR.")]
Agents = Annotated[Path | None, Option(help="A folder of agent files. Also MAGI_AGENTS.")]
Councils = Annotated[Path | None, Option(help="A folder of council files. Also MAGI_COUNCILS.")]
EnvFile = Annotated[
    Path | None, Option(exists=True, dir_okay=False, help="Read variables from this file.")
]
ENCODING_HELP = "Of text with no byte order mark, such as cp1252 or shift_jis."
Encoding = Annotated[str, Option(metavar="NAME", help=ENCODING_HELP)]
Host = Annotated[str | None, Option(help="Where to listen. 127.0.0.1 by default.")]
AllowAnonymous = Annotated[
    bool, Option("--allow-anonymous", help="Listen beyond loopback with no API keys.")
]
Wait = Annotated[bool, Option("--wait", help="If it waits for a person, stay until it closes.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, and nothing else.")]
FormatName = Literal["text", "json", "markdown"]
Format = Annotated[
    FormatName | None,
    Option(case_sensitive=False, help="text by default. markdown is for a pull request's comment."),
]


@dataclass(kw_only=True)
class ServerFlags:
    """Where MAGI is. A command's parameter of a dataclass stands for all the flags in it."""

    url: Url = None
    data_dir: DataDir = None
    env_file: EnvFile = None

    @cached_property
    def settings(self) -> "Settings":
        return settings_from(**asdict(self))


@dataclass(kw_only=True)
class AgentFlags(ServerFlags):
    """And what agents to run, should the command start its own."""

    model: Model = None
    agents: Agents = None


@dataclass(kw_only=True)
class CouncilFlags(AgentFlags):
    councils: Councils = None

    @property
    def own_files(self) -> bool:
        """A running server cannot take these on."""
        return bool(self.agents or self.councils)


def format_from(format: FormatName | None, as_json: bool) -> FormatName:
    if as_json and format not in (None, "json"):
        raise BadParameter(f"give --json or --format {format}, and not both.")
    return "json" if as_json else format or "text"


def settings_from(env_file: Path | None, **flags: Any) -> "Settings":
    """A flag wins over a variable, and a variable over the file."""
    from dotenv import load_dotenv
    from pydantic import ValidationError

    from magi_shared.contract.errors import Refusal
    from magi_shared.decoding import Undecodable, decode
    from magi_shared.settings import Settings

    given = {
        name: value for name, value in flags.items() if value is not None and value is not False
    }
    try:
        if env_file:
            load_dotenv(stream=StringIO(decode(env_file.read_bytes()), newline=None))
        return Settings(**given)
    except Undecodable as error:
        raise Refusal("invalid_request", f"{env_file}: {error}") from None
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        source = f"--{name.replace('_', '-')}" if name in given else f"MAGI_{name.upper()}"
        inside = [part for part in fault["loc"][1:] if isinstance(part, str) and part != "[key]"]
        message = fault["msg"].removeprefix("Value error, ")
        raise Refusal("invalid_request", ": ".join([source, *inside, message])) from None
