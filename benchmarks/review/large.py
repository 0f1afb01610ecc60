"""What a review of 2,000 files costs in money and memory, and what a one-line push then costs.

    python -m benchmarks.review.large [--files 2000]

The model is the scripted one, at Claude Sonnet's prices. In the first file of each part two seats
find a minor fault, so there are findings to carry from one review to the next.
"""

import argparse
import asyncio
import json
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.gauges import at_most, resident_mib
from magi_shared.contract.result import Result
from testbed.deployment import MODEL
from testbed.processes import MAGI, Up, environment, magi_up
from testbed.scripted_model import Reply, ScriptedModel, Seen

MOST_COMMAND_MIB, MOST_GROWTH_MIB = 200, 300
SMALL_BUDGET, AMPLE_BUDGET = 2, 20
EDITED = "    return total * 50"


def source(number: int, edited: str = EDITED) -> str:
    """About 5 kB."""
    functions = (
        f"def price_{number}_{n}(items):\n    total = sum(items)\n    return total * {n}\n\n\n"
        for n in range(70)
    )
    return "".join(functions).replace(EDITED, edited)


def commit(folder: Path, files: dict[int, str]) -> None:
    for number, text in files.items():
        (folder / f"module_{number}.py").write_text(text)
    git = ["git", "-C", str(folder), "-c", "user.name=MAGI", "-c", "user.email=magi@localhost"]
    subprocess.run([*git, "add", "--all"], check=True)
    subprocess.run([*git, "commit", "--quiet", "--message=Change prices"], check=True)


def seat(seen: Seen) -> Reply:
    if claims := re.findall(r"^Claim (\d+),", seen.prompt, re.M):
        checks = [{"claim": int(n), "reason": "It is still there.", "holds": True} for n in claims]
        return Reply(json.dumps({"checks": checks}))
    where = {"path": re.findall(r'File "(.*?)"', seen.prompt)[0], "line": 253, "end_line": 253}
    what = {"title": "Unexplained rate", "detail": "Nothing says why.", "severity": "low"}
    findings = [where | what | {"quote": "total * 0.5"}] * (seen.persona != "BALTHASAR")
    return Reply(json.dumps({"analysis": "The rate changes.", "findings": findings}))


async def review(server: Up, folder: Path, *flags: str) -> tuple[Result, float, float]:
    """With the most memory that the command and the server each had, in MiB."""
    command = [*MAGI, "review", "base", f"--repo={folder}", f"--url={server.url}", "--json", *flags]
    process = await asyncio.create_subprocess_exec(
        *command, stdout=subprocess.PIPE, env=environment(None)
    )
    output, own, servers = asyncio.create_task(process.communicate()), 0.0, 0.0
    while not (await asyncio.wait([output], timeout=0.1))[0]:
        with suppress(psutil.Error):
            own = max(own, psutil.Process(process.pid).memory_info().rss / 2**20)
            servers = max(servers, resident_mib(server.process.pid))
    result = Result.model_validate_json(output.result()[0])
    assert result.final
    print(f"{result.final.summary} {tokens(result):,} tokens, ${result.usage.cost_usd}", flush=True)
    return result, own, servers


def tokens(result: Result) -> int:
    return result.usage.input_tokens + result.usage.output_tokens


async def measure(server: Up, folder: Path, files: int) -> bool:
    subprocess.run(["git", "init", "--quiet", str(folder)], check=True)
    commit(folder, {number: source(number) for number in range(files)})
    subprocess.run(["git", "-C", str(folder), "tag", "base"], check=True)
    commit(folder, {number: source(number, "    return total * 0.5") for number in range(files)})
    idle = resident_mib(server.process.pid)
    capped, *_ = await review(server, folder, f"--max-cost={SMALL_BUDGET}")
    first, own, servers = await review(server, folder, f"--max-cost={AMPLE_BUDGET}")
    commit(folder, {0: source(0, "    return total * 0.5  # Half")})
    second, *_ = await review(server, folder, f"--previous={first.case_id}")
    print(f"The command had {own:.0f} MiB. The server went from {idle:.0f} to {servers:.0f} MiB.")
    met = [
        at_most(
            "Cost of a review that is cut short, to its budget",
            (capped.usage.cost_usd or 0) / SMALL_BUDGET,
            1,
        ),
        at_most(
            "Tokens after a one-line push, to the first review's",
            tokens(second) / tokens(first),
            0.2,
        ),
        at_most(f"The command's memory, to {MOST_COMMAND_MIB} MiB", own / MOST_COMMAND_MIB, 1),
        at_most(
            f"The server's growth, to {MOST_GROWTH_MIB} MiB", (servers - idle) / MOST_GROWTH_MIB, 1
        ),
    ]
    return all(met) and first.approved and second.approved


async def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=2000)
    files = parser.parse_args().files
    async with ScriptedModel() as model:
        model.script = seat
        env = {**model.env, "MAGI_MODEL": MODEL}
        with TemporaryDirectory() as folder, magi_up(Path(folder, "data"), env=env) as server:
            return 0 if await measure(server, Path(folder, "repo"), files) else 1


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
