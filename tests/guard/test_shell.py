"""Where the parser has no doubt, bash must agree with it. Only words made up here are run."""

import random
import shutil
import subprocess

from magi_shared.guard.shell import parse
from tests.programs import missing

PIECES = [
    *("say", "say", "say ", "; say ", "\nsay ", " && say ", "a", "b", " ", " ", " ", "\t", "\n"),
    *("'", '"', "\\", "\\\n", "#", "$", "=", "!", "-", "{", "}", "(", ")", "\r", "é", "\u00a0"),
    *("'x y'", '"x\\"y"', '"\\\\"', "\\ ", " 2>&1", " <<E", " <<'E'", " <<-E", "\nE", "\n\tE", "E"),
]
SAY = """say() { printf '%s\\0' say "$@" '.'; }; PATH=; set -f"""


def test_bash_runs_the_very_words_that_were_judged(tmp_path):
    bash = shutil.which("bash") or missing("bash")
    chance, understood = random.Random(17), {}
    while len(understood) < 1500:
        script = "say " + "".join(chance.choices(PIECES, k=chance.randint(1, 10)))
        commands, doubts = parse(script)
        if not doubts and all(c.texts[:1] == ["say"] and not c.redirects for c in commands):
            understood[script] = [word for c in commands for word in (*c.texts, ".")]
    driver = f"""{SAY}; while IFS= read -r -d '' s; do eval "$s"; printf '\\1'; done"""
    scripts = "".join(f"{script}\0" for script in understood).encode()
    ran = subprocess.run([bash, "-c", driver], input=scripts, capture_output=True, cwd=tmp_path)
    said = [each.split("\0")[:-1] for each in ran.stdout.decode().split("\1")[:-1]]
    # What bash takes for a syntax error, it does not run from there on.
    pairs = zip(understood.items(), said, strict=True)
    assert [script for (script, judged), run in pairs if run != judged[: len(run)]] == []
    assert sum(map(bool, said)) > 1400
