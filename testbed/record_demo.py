"""Record the cases that `magi up --demo` replays, on the local model.

    python -m testbed.record_demo

The demo keeps their pace, so run it on an idle machine.
"""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

from magi import Client
from magi_gateway.demo.playlist import RECORDINGS
from testbed.processes import Up, magi_up

# For each recording: how many seats approve, and questions to try until one goes that way.
WANTED = {
    "split": (
        (1, 2),
        [
            "Should we rewrite the billing service in a new language?",
            "Should we move the whole team to a four-day week?",
            "Should we raise our prices by twenty percent?",
            "Should we deploy the new release on Friday afternoon?",
            "Should we drop support for old browsers?",
            "Should we close the office and work from home?",
            "Should we delay the launch by a month?",
            "Should we take a loan to hire two more engineers?",
        ],
    ),
    "rejection": (
        (0,),
        [
            "Should we store our customers' passwords in plain text?",
            "Should we delete the backups to save disk space?",
        ],
    ),
    "approval": (
        (3,),
        [
            "Should we rehearse restoring our backups every month?",
            "Should we back up the database before the migration?",
        ],
    ),
}


async def record(up: Up) -> dict[str, bytes]:
    recorded = {}
    async with Client(up.url) as client, httpx2.AsyncClient(trust_env=False) as http:
        await client.ask("Should we let the model load before we record?", deadline_s=900)
        for name, (approvals, questions) in WANTED.items():
            for question in questions:
                result = await client.ask(question)
                print(question, result.final and result.final.vote_count, flush=True)
                final = result.final
                if final and not final.degraded and final.vote_count.approve in approvals:
                    response = await http.get(f"{up.url}/api/v1/cases/{result.case_id}/recording")
                    recorded[name] = response.raise_for_status().content
                    break
            else:
                raise SystemExit(f"No question gave the {name}. Add another")
    return recorded


def main() -> None:
    with TemporaryDirectory() as data_dir, magi_up(Path(data_dir), "--model=local") as up:
        for name, lines in asyncio.run(record(up)).items():
            (RECORDINGS / f"{name}.jsonl").write_bytes(lines)


if __name__ == "__main__":
    main()
