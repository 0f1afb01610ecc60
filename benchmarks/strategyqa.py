"""The default local model on StrategyQA: each seat, the council, and the council with debate.

python -m benchmarks.strategyqa strategyqa-dev.json [QUESTIONS]

Yes counts as approve. Only the question reaches the model. The sample is seeded.
"""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from testbed.processes import MAGI, environment


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("questions", nargs="?", type=int)
    options = parser.parse_args()
    items = json.loads(options.file.read_bytes())
    sample = random.Random(0).sample(items, options.questions or len(items))

    with TemporaryDirectory() as folder:
        env = environment({"MAGI_MODEL": "local", "MAGI_DATA_DIR": "data", "COLUMNS": "110"})

        def magi(*arguments: str) -> int:
            print(f"\n$ magi {' '.join(arguments)}", flush=True)
            return subprocess.run([*MAGI, *arguments], cwd=folder, env=env).returncode

        rows = [{"question": item["question"], "label": item["answer"]} for item in sample]
        Path(folder, "sample.json").write_text(json.dumps(rows))
        patient = "--concurrency=1", "--deadline=900"
        magi("batch", "sample.json", "--out=vote.csv", *patient)
        magi("batch", "sample.json", "--out=debate.csv", "--on-split=debate", *patient)
        with Path(folder, "vote.json").open("w") as file:
            subprocess.run([*MAGI, "eval", "vote.csv", "--json"], cwd=folder, env=env, stdout=file)
        magi("eval", "vote.csv")
        magi("eval", "debate.csv", "--baseline=vote.json")
        # So loose a target that only a council no better than chance could miss it.
        lenient = "--max-error=0.49", "--confidence=0.9", "--dry-run"
        codes = [magi("calibrate", votes, *lenient) for votes in ("vote.csv", "debate.csv")]
    return 0 if set(codes) <= {0, 1} else 1


if __name__ == "__main__":
    sys.exit(main())
