"""The MCP server's ledger, read as it grows."""

import json
from pathlib import Path

from benchmarks.chaos.evidence import Json


class Ledger:
    def __init__(self, file: Path) -> None:
        self.file = file
        file.touch()
        self._read = 0
        self._payments: list[Json] = []
        self._payees: set[str] = set()

    def payments(self) -> list[Json]:
        with self.file.open("rb") as lines:
            lines.seek(self._read)
            for line in lines:
                if not line.endswith(b"\n"):
                    break
                self._read += len(line)
                if (call := json.loads(line))["tool"] == "pay":
                    self._payments.append(call)
                    self._payees.add(call["payee"])
        return self._payments

    def has_paid(self, payee: str) -> bool:
        self.payments()
        return payee in self._payees
