"""Questions whose votes the scripted model will cast, and files of them."""

import csv
from pathlib import Path

GOOD = ""
BAD = "[MELCHIOR:reject] [BALTHASAR:reject] [CASPER:reject]"
SPLIT = "[CASPER:reject]"


def save(name, *rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return name


def load(name):
    with Path(name).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def column(name, heading):
    return [row[heading] for row in load(name)]
