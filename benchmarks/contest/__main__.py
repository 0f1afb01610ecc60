"""Three streamed persona calls and a majority, on MAGI and on each rival.

    python -m benchmarks.contest [--plot FILE]

Contenders take turns, so that a change in the machine's speed meets them all. A rival hands its
text to a function in its own process. MAGI sends it over a socket, and stores it too.
A rival that fails drops out. The targets are judged only in a whole run.
"""

import argparse
import sys
from collections import defaultdict
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

from benchmarks.contest import contenders, report
from benchmarks.contest.contenders import Round
from testbed.fleet import run_in_folder
from testbed.processes import running
from testbed.scripted_model import API_KEY

ASKS_EACH = {1: 4, 100: 2, 500: 1}
REPEATS = {1: 5, 100: 5, 500: 1}
"""Both by how many users ask at once. A rival takes minutes over 500."""


async def contest(options: argparse.Namespace, folder: Path) -> bool:
    results: dict[str, dict[int, list[Round]]] = defaultdict(lambda: defaultdict(list))
    async with AsyncExitStack() as stack:
        model = stack.enter_context(running([sys.executable, "-m", "benchmarks.contest.model"]))
        assert model.stdout
        env = {"ANTHROPIC_BASE_URL": model.stdout.readline().strip(), "ANTHROPIC_API_KEY": API_KEY}
        rival = partial(contenders.rival, contenders.python_with("requirements"), env)
        field = {
            report.MAGI: contenders.magi(folder / "plain", env),
            report.UNWATCHED: contenders.magi(folder / "unwatched", env, watched=False),
            report.SYNCED: contenders.magi(folder / "synced", env | {"MAGI_FSYNC": "true"}),
            report.BARE: rival("bare_sdk"),
            "AutoGen": contenders.rival(contenders.python_with("autogen"), env, "with_autogen"),
            "Strands": rival("with_strands"),
            "pydantic-ai": rival("with_pydantic_ai"),
            "LangGraph": rival("with_langgraph"),
            report.DURABLE: rival("with_langgraph", str(folder / "checkpoints.db")),
        }
        started = {}
        for name in options.only or field:
            started[name] = await stack.enter_async_context(field[name])
            await started[name].round(10, 1)
        for at_once in options.at_once:
            for _ in range(options.repeats or REPEATS[at_once]):
                for name, contender in list(started.items()):
                    try:
                        measured = await contender.round(at_once, ASKS_EACH[at_once])
                    except contenders.RivalFailed:
                        del started[name]
                    else:
                        results[name][at_once].append(measured)
                        print(f"{name}, {at_once} at once: {measured}", file=sys.stderr)
    report.print_table(results)
    if options.plot:
        report.plot(results, options.plot)
    in_part = options.only or options.at_once != list(ASKS_EACH)
    return bool(in_part) or report.meets_targets(results)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--repeats", type=int)
parser.add_argument("--at-once", type=int, nargs="+", choices=ASKS_EACH, default=list(ASKS_EACH))
parser.add_argument("--only", nargs="+", metavar="CONTENDER")
parser.add_argument("--plot", type=Path, metavar="FILE")
run_in_folder(partial(contest, parser.parse_args()))
