"""`magi replay`"""

from contextlib import suppress
from typing import Annotated

from typer import Argument, BadParameter, Option

from magi._cli.options import AllowAnonymous, EnvFile, Host, settings_from


def replay(
    files: Annotated[list[str], Argument(help="From `magi record`, or - to read one.")],
    speed: Annotated[str, Option(help="1 is real time, 10 is ten times as fast, or max.")] = "1",
    step: Annotated[bool, Option("--step", help="Wait for a key before each step.")] = False,
    serve: Annotated[
        bool, Option("--serve", help="Play to the console and to AI SDK clients, and not here.")
    ] = False,
    host: Host = None,
    port: Annotated[int | None, Option(help="8000 by default; 0 for any free port.")] = None,
    allow_anonymous: AllowAnonymous = False,
    env_file: EnvFile = None,
) -> None:
    """Play recorded cases, with no model. It exits with 0 whatever their rulings."""
    from magi._cli.actions import recordings
    from magi._cli.session.keyboard import keyboard
    from magi._cli.session.signals import run_async, run_until_signalled
    from magi_gateway.demo.playlist import Playlist, Speed

    if not serve and (host or port is not None or allow_anonymous):
        raise BadParameter("--host, --port and --allow-anonymous are for --serve.")
    if step and "-" in files:
        raise BadParameter("--step reads keys from standard input, so name the file.")
    factor, loaded = _factor(speed), recordings.load(files)
    with keyboard(wanted=step) as next_key:
        playlist = Playlist(loaded, Speed(factor, next_key))
        if serve:
            where = settings_from(env_file, host=host, port=port, allow_anonymous=allow_anonymous)
            run_until_signalled(recordings.serve(where, playlist))
        else:
            run_async(recordings.play(playlist))


def _factor(typed: str) -> float:
    word = typed.strip().lower()
    with suppress(ValueError):
        if (factor := float("inf" if word == "max" else word.strip("x×"))) >= 0.01:
            return factor
    raise BadParameter("--speed must be a number from 0.01, such as 0.5 or 10, or max.")
