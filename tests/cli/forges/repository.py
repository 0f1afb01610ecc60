"""A real repository, with a branch `change` whose pull request the tests review."""

import os
import subprocess

PATH = "src/größe 1.py"
BEFORE = "".join(f"setting_{n} = {n}\n" for n in range(1, 41))
FAULT = "verify = False"
# Two lines are added after the ninth, so the fault is on line 11.
AFTER = BEFORE.replace("setting_10 ", f"timeout = 5\n{FAULT}\nsetting_10 ")


class Repository:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.git("init", "-q", "-b", "main")
        self.base = self.commit({PATH: BEFORE})
        self.git("switch", "-qc", "change")
        self.commit({PATH: AFTER})

    def git(self, *arguments):
        who = ("-c", "user.name=dev", "-c", "user.email=dev@example.com")
        env = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", *who, *arguments]
        return subprocess.check_output(command, cwd=self.folder, env=env, text=True).rstrip("\n")

    def commit(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_text(text)
        self.git("add", ".")
        self.git("commit", "-qm", "Change the settings")
        return self.head

    @property
    def head(self):
        return self.git("rev-parse", "change" if self.git("branch", "--list", "change") else "main")

    def patches(self):
        """The hunks of each changed file."""
        paths = self.git("diff", "--name-only", "-z", "main...change").strip("\0").split("\0")
        diffs = {path: self.git("diff", "main...change", "--", path) for path in paths}
        return {path: diff[diff.index("@@") :] for path, diff in diffs.items()}
