"""Saving a case to a file, and playing files to the terminal or from a gateway."""

from collections.abc import Sequence

from magi._cli.actions.cases import Write, path_of
from magi._cli.inputs import read_text
from magi._cli.session.connect import connect
from magi._cli.views.output import show_result
from magi._cli.views.screen import Screen
from magi._cli.views.terminal import one_line, out, plain, tell
from magi._client import Event
from magi_gateway.demo.playlist import Playhead, Playlist
from magi_shared.contract.errors import Refusal
from magi_shared.contract.recording import MAX_RECORDING_BYTES, Recording, read_recording
from magi_shared.domain.case_state import page_of
from magi_shared.settings import Settings
from magi_shared.telemetry import configure_logs

_SENT = b'\n{"type":"chat_sent"'
_STEPPING = "Press any key here for each step."


async def save(settings: Settings, case_id: str, write: Write, *, chunks: bool) -> None:
    path = f"{path_of(case_id)}/recording"
    async with connect(settings) as gateway:
        status = (await gateway.client.result(case_id)).status
        if status in ("running", "waiting"):
            if gateway.own:
                message = f"Case {case_id} is still open, and needs `magi up` to go on"
                raise Refusal("conflict", message)
            tell(f"Case {case_id} is {status}. It will be recorded once it closes.")
        await gateway.client.wait(case_id)
        captured, edge = False, b""
        async for piece in gateway.api.download(path, params={"chunks": chunks}):
            write(piece)
            captured, edge = captured or _SENT in edge + piece, piece[-len(_SENT) :]
    if chunks and not captured:
        tell("No AI SDK traffic was captured. For that, put `capture: true` in the chat's body.")


def load(names: Sequence[str]) -> list[Recording]:
    recordings: dict[str, Recording] = {}
    for name in names:
        shown = "Standard input" if name == "-" else name
        recording = read_recording(read_text(name, MAX_RECORDING_BYTES), shown)
        if recordings.setdefault(recording.result.case_id, recording) != recording:
            raise Refusal("conflict", f"{shown} has the case id of another of these recordings")
    return list(recordings.values())


async def play(playlist: Playlist) -> None:
    if playlist.pace.step:
        tell(_STEPPING, "dim")
    for recording in playlist.recordings:
        recorded = f"{recording.opened.ts:%Y-%m-%d %H:%M %Z}"
        out.print(plain(f" REPLAY of a case of {recorded} ", "bold reverse"))
        out.print(plain(recording.result.question, "bold"))
        screen, playhead = Screen(out), Playhead(playlist.pace)
        with screen.drawing():
            for seq, event in enumerate(recording.events, 1):
                await playhead.reach(event)
                screen.show(Event(seq=seq, **event.model_dump(mode="json")))
        show_result(recording.result, "text")


async def serve(settings: Settings, playlist: Playlist) -> None:
    from magi._runtime.stack import demo_stack

    configure_logs(settings.log_level)
    async with demo_stack(settings, playlist) as running:
        url = running.server.url
        results = [recording.result for recording in playlist.recordings]
        for line in (
            f"A replay is up at {url}",
            f"  AI SDK   {url}/api/chat and /api/chat/ws",
            *(f"  Console  {page_of(r.case_id, url)}  {one_line(r.question, 60)}" for r in results),
            *([_STEPPING] if playlist.pace.step else []),
        ):
            out.print(plain(line), soft_wrap=True)
        await running.until_lost()
        raise Refusal("unavailable", "NATS has stopped")
