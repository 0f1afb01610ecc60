"""Repositories to review, and seats that say what a test tells them to."""

import json
import os
import re
import subprocess

from testbed.scripted_model import Reply

SHOP = """\
def refund(order, amount):
    if amount > order.total:
        raise ValueError("too much")
    order.total -= amount
    return order


def ship(order):
    return order.address
"""
UNGUARDED = SHOP.replace('    if amount > order.total:\n        raise ValueError("too much")\n', "")
GUARD = {
    "path": "shop.py",
    "quote": "if amount > order.total:",
    "line": 2,
    "end_line": 2,
    "severity": "high",
    "title": "A refund can exceed the order's total",
    "detail": "The check on the amount is removed, so the total goes negative.",
}


class Repo:
    def __init__(self, folder, files=None):
        self.folder = folder
        folder.mkdir()
        self.git("init", "-b", "main")
        self.commit({"shop.py": SHOP} | (files or {}), "Start")
        self.git("checkout", "-b", "work")

    def git(self, *arguments):
        who = ["-c", "user.name=Test", "-c", "user.email=test@localhost"]
        env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
        command = ["git", *who, "-C", self.folder, *arguments]
        return subprocess.run(command, check=True, capture_output=True, env=env).stdout.decode()

    def stage(self, files):
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.git("add", "--all", "--force")

    def commit(self, files, message="Change"):
        self.stage(files)
        self.git("commit", "--allow-empty", "-m", message)


def is_check(seen):
    return "checks" in seen.schema["properties"]


def found(*findings):
    return Reply(json.dumps({"analysis": "It changes refunds.", "findings": findings}))


def checked(seen, holds):
    claims = re.findall(r"^Claim (\d+),", seen.messages[0][1], re.M)
    checks = [{"claim": int(n), "reason": "See the code.", "holds": holds} for n in claims]
    return Reply(json.dumps({"checks": checks}))


def seats(holds=True, **said):
    """`said` is each persona's findings, or its whole reply. `holds` may be a reply too."""

    def script(seen):
        if is_check(seen):
            answer = holds[seen.persona] if isinstance(holds, dict) else holds
            return answer if isinstance(answer, Reply) else checked(seen, answer)
        answer = said.get(seen.persona, [])
        return answer if isinstance(answer, Reply) else found(*answer)

    return script
