"""Where a case is drawn as it runs: on a board, or on a worksheet if it turns out to be a task."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live

from magi._cli.views.task_view import TaskView
from magi._cli.views.vote_view import VoteView, fields_of
from magi._client import Event


class Screen:
    """With no console it draws nothing."""

    def __init__(self, console: Console | None = None) -> None:
        self._console = console
        self._view: VoteView | TaskView = VoteView()
        self._live: Live | None = None

    @property
    def is_live(self) -> bool:
        """Whether it shows words as they come, and not only at the end."""
        return bool(self._console and self._console.is_terminal)

    def show(self, event: Event) -> None:
        if not self._console:
            return
        handed = fields_of(event) if event.type == "handoff" else {}
        if handed.get("mode") == "task" and isinstance(self._view, VoteView):
            self._view = TaskView(handed["to_agent"])
        if isinstance(self._view, VoteView):
            self._view.follow(event)
        else:
            for line in self._view.follow(event):
                self._console.print(line, soft_wrap=True)

    @contextmanager
    def drawing(self) -> Iterator[None]:
        """What it drew last stays, in full."""
        self._start()
        try:
            yield
        finally:
            self._stop()
        if self._console:
            self._view.live = False
            self._console.print(self._view)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """For a prompt, which redrawing would wipe out."""
        self._stop()
        try:
            yield
        finally:
            self._start()

    def _start(self) -> None:
        if self.is_live:
            self._live = Live(
                console=self._console,
                get_renderable=lambda: self._view,
                transient=True,
                refresh_per_second=10,
                redirect_stdout=False,
            )
            self._live.start()

    def _stop(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None
