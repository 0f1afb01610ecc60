"""What can be said of the image without building it."""

import re
import tomllib
from importlib.metadata import requires

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.deploy.tools import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
WANTED = {
    "requirements.txt": [
        *PROJECT["project"]["dependencies"],
        *PROJECT["project"]["optional-dependencies"]["otel"],
    ],
    "build-requirements.txt": PROJECT["build-system"]["requires"],
}


def entries(file):
    return (ROOT / "deploy" / file).read_text().replace("\\\n", "").splitlines()


def pins(file):
    pinned = (Requirement(entry.partition("--hash")[0]) for entry in entries(file))
    return {one.name: next(iter(one.specifier)).version for one in pinned if applies(one)}


def applies(requirement, extra=""):
    return not requirement.marker or requirement.marker.evaluate({"extra": extra})


def with_extras(requirement):
    """It, and the names that its extras bring in."""
    yield requirement
    for extra in requirement.extras:
        for brought in map(Requirement, requires(requirement.name)):
            if applies(brought, extra):
                yield Requirement(brought.name)


@pytest.mark.parametrize("file", WANTED)
def test_the_pins_cover_pyproject(file):
    pinned = pins(file)
    unmet = [
        str(one)
        for wanted in filter(applies, map(Requirement, WANTED[file]))
        for one in with_extras(wanted)
        if not ((version := pinned.get(canonicalize_name(one.name))) and version in one.specifier)
    ]
    assert unmet == [], "Run deploy/pin"


@pytest.mark.parametrize("file", WANTED)
def test_every_pin_has_a_hash_and_no_address(file):
    pin = re.compile(r"[\w.-]+==[\w.]+( ;[^/]*?)?( +--hash=sha256:[0-9a-f]{64})+")
    assert [entry for entry in entries(file) if not pin.fullmatch(entry)] == []


def test_the_build_gets_every_package_and_nothing_else():
    copies = re.findall(
        r"^COPY (?!--from)(.*) \S+$", (ROOT / "Dockerfile").read_text(), re.MULTILINE
    )
    copied = set(" ".join(copies).split())
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    assert "*" in rules
    assert {rule[1:] for rule in rules if rule.startswith("!")} == copied
    assert all((ROOT / path).exists() for path in copied)
    packages = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    assert {package.partition("/")[0] for package in packages} <= copied
