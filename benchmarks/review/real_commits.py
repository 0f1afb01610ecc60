"""What a real model's review makes of ten small commits from this repository's own history.

    python -m benchmarks.review.real_commits FILE [--model local:capable] [--tools]

Five are fixes, reverted, and five are taken as they were and have no known fault. Each is cut down
to one source file and has no message, so that no test or title gives it away. Every result is
appended to FILE as it comes, and a second run goes on from there.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from magi_shared.contract.result import Result


class Commit(NamedTuple):
    id: str
    path: str
    fault: str | None = None
    """What comes back when it is reverted."""


_GATEWAY, _PERSONA = "services/gateway/magi_gateway", "services/persona/magi_persona"
COMMITS = [
    Commit("a4c39ac", f"{_PERSONA}/transcript.py", "It sets `_attempt`, which nothing reads"),
    Commit("782935d", f"{_GATEWAY}/app.py"),
    Commit("6801a65", f"{_PERSONA}/files/text.py", "UTF-16 is misread as UTF-8"),
    Commit("60a9b93", f"{_GATEWAY}/mcp/tools.py"),
    Commit("ee5ac8d", "shared/magi_shared/bus/connection.py", "Closing raises if NATS has gone"),
    Commit("f2a5b72", f"{_GATEWAY}/voice/engines.py"),
    Commit("bb36857", "shared/magi_shared/service/host.py", "It is ready before it is subscribed"),
    Commit("b77a95f", "services/judge/magi_judge/service.py"),
    Commit("88a0cc2", f"{_GATEWAY}/office.py", "A feed that opens during a stop never ends"),
    Commit("e6e1db4", f"{_PERSONA}/tiny/voting.py"),
]


def review(commit: Commit, history: Path, flags: list[str]) -> Result:
    with TemporaryDirectory() as folder:

        def git(*arguments: str) -> str:
            who = ["-c", "user.name=MAGI", "-c", "user.email=magi@localhost"]
            command = ["git", *who, "-C", folder, *arguments]
            return subprocess.run(command, check=True, capture_output=True, text=True).stdout

        git("clone", "--shared", "--no-checkout", str(history.resolve()), ".")
        # The other files are as the change leaves them, for the seats' tools.
        before, after = (commit.id, f"{commit.id}^")[:: 1 if commit.fault else -1]
        git("checkout", "--detach", after)
        for version in (before, after):
            git("checkout", version, "--", commit.path)
            git("commit", "--allow-empty-message", "-m", "")
        command = [sys.executable, "-m", "magi", "review", "HEAD^", "--repo", folder, "--json"]
        env = os.environ | {"MAGI_DATA_DIR": str(Path(folder, ".git", "magi"))}
        done = subprocess.run([*command, *flags], stdout=subprocess.PIPE, env=env)
        return Result.model_validate_json(done.stdout)


def describe(commit: Commit, result: Result) -> None:
    print(f"{commit.id} {commit.fault or 'Sound'}")
    if not (result.final and result.final.review):
        print(f"  {result.status}")
        return
    print(f"  {result.final.summary} Dropped: {result.final.review.dropped}")
    for each in (*result.final.findings, *result.final.review.unconfirmed):
        print(
            f"  {each.state}, {each.severity}, {len(each.seats)} of 3: {each.title}. {each.detail}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", default="local:capable")
    parser.add_argument("--tools", action="store_true", help="Let the seats read the repository")
    parser.add_argument("--history", type=Path, default=Path(__file__).parents[2])
    given = parser.parse_args()
    flags = ["--model", given.model, "--tools" if given.tools else "--no-tools"]
    given.file.touch()
    rows = map(json.loads, given.file.read_text("utf-8").splitlines())
    results = {row["commit"]: Result.model_validate(row["result"]) for row in rows}
    for commit in COMMITS:
        if commit.id not in results:
            start = time.monotonic()
            results[commit.id] = result = review(commit, given.history, flags)
            row = {"commit": commit.id, "seconds": round(time.monotonic() - start)}
            with given.file.open("a", encoding="utf-8") as file:
                print(json.dumps(row | {"result": result.model_dump(mode="json")}), file=file)
        describe(commit, results[commit.id])
        sys.stdout.flush()


if __name__ == "__main__":
    main()
