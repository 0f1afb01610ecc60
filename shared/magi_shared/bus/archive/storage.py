"""What the archive asks of a folder or a bucket. Every call blocks."""

from typing import NamedTuple, Protocol

import nats.errors


class ArchiveFault(nats.errors.Error):
    """The archive cannot say what it holds. Like any fault of the bus, this is never an answer."""

    def __str__(self) -> str:
        return str(self.args[0])


class Stored(NamedTuple):
    data: bytes
    version: str


class Storage(Protocol):
    where: str

    def get(self, name: str, known: Stored | None = None) -> Stored | None:
        """Gives `known` itself if that is still current."""

    def put(self, name: str, data: bytes, over: Stored | None = None) -> bool:
        """Store it whole and for good, unless what is there now is not `over`."""

    def delete(self, name: str) -> None: ...

    def keeps_old_versions(self) -> bool: ...
