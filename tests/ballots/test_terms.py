"""What a request and a council's file may say of the ballot."""

import pytest

from magi_gatekeeper.council_files import load_councils
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import to_request
from tests.ballots.conftest import COUNCILS

RUBRIC = {"rubric": ["clear"], "pass_mark": 0.5}


def request(**fields):
    return to_request({"question": "?"} | fields)


@pytest.fixture(scope="module")
def councils():
    return {council.name: council for council in load_councils(COUNCILS)}


@pytest.mark.parametrize(
    "options",
    [
        {"1": "Low", "2": None},
        [{1: "Low"}, 2],
        [{"Name": " 1", "Description": "Low"}, {"name": 2}],
    ],
)
def test_options_are_the_same_however_they_are_written(options):
    plain = request(options=[{"name": "1", "description": "Low"}, "2"])
    assert request(options=options).sha256() == plain.sha256()


@pytest.mark.parametrize("scale", [7, "7", [1, 7], "1-7", "1 to 7", "1..7"])
def test_so_is_a_scale(scale):
    assert request(rubric={"clear": {"scale": scale}}, pass_mark=1).rubric[0].scale == (1, 7)


def nested(levels):
    return [nested(levels - 1)] if levels else 0


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"options": []}, "2 to 200"),
        ({"options": ["one"]}, "2 to 200"),
        ({"options": list(range(201))}, "at most 200"),
        ({"options": ["P1", "ｐ１ "]}, "named twice"),
        ({"options": ["go", "Abstain"]}, "cannot be a name"),
        ({"options": ["a\nApproved", "b"]}, "one line"),
        ({"options": {str(n): "x" * 2000 for n in range(40)}}, "64 KiB"),
        ({"options": ["a", "b"], "mode": "chat"}, "for judge mode"),
        ({"options": ["a", "b"], **RUBRIC}, "not both"),
        ({"ordered": True}, "is for `options`"),
        ({"rubric": []}, "1 to 20"),
        ({"rubric": ["clear"]}, "go together"),
        ({"pass_mark": 0.5}, "go together"),
        ({"rubric": ["clear"], "pass_mark": 70}, "less than or equal to 1"),
        ({"rubric": {"clear": {"scale": [5, 1]}}, "pass_mark": 1}, "must rise"),
        ({"context": nested(60)}, "nested over 50"),
        ({"context": ['"' * 200_000]}, "512 KiB"),
        ({"context": " "}, "must not be empty"),
        ({"metadata": {"pr": 7}}, "valid string"),
        ({"metadata": {"a=b": "c"}}, "pattern"),
        ({"metadata": {"note": "x" * 2048}}, "2 KiB"),
    ],
)
def test_a_mistake_in_a_request_is_named(fields, said):
    with pytest.raises(Refusal, match=said):
        request(**fields)


@pytest.mark.parametrize(
    ("council", "fields", "said"),
    [
        ("tool-guard", {"options": ["a", "b"]}, "votes on yes or no"),
        ("code-review", RUBRIC, "votes on yes or no"),
        ("triage", {"options": ["P1", "P2"]}, "its own options"),
        ("triage", RUBRIC, "its own options"),
        ("essay", RUBRIC, "its own rubric"),
        ("default", {"options": ["a", "b"], "rule": "median"}, "`ordered`"),
        ("default", {"rule": "median"}, "`ordered`"),
    ],
)
def test_a_request_cannot_change_a_named_councils_kind(councils, council, fields, said):
    with pytest.raises(Refusal, match=said):
        councils[council].adjusted_for(request(**fields))


def test_a_request_may_tighten_any_kind(councils):
    rubric = councils["essay"].rubric
    assert councils["essay"].adjusted_for(request(rubric=rubric, pass_mark=0.9)).pass_mark == 0.9
    with pytest.raises(Refusal, match="not loosen"):
        councils["essay"].adjusted_for(request(rubric=rubric, pass_mark=0.4))
    strict = councils["triage"].adjusted_for(request(rule="majority"))
    with pytest.raises(Refusal, match="not loosen"):
        strict.adjusted_for(request(rule="median"))
    unscreened = councils["screened"].adjusted_for(request(rule="unanimous"))
    assert [stage.approve_above for stage in unscreened.stages] == [None, None]


def test_stages_laid_over_a_built_in_council_keep_its_veto(councils):
    council = councils["code-review"]
    assert [seat.name for seat in council.seats if seat.veto] == list(council.stages[1].seats)
    assert council.needs == {"council.stages"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("seats: [melchior, casper]\nstages: [melchior]", "CASPER-2 is in no stage"),
        ("seats: [melchior]\nstages: [melchior, casper]", "no such seat"),
        ("seats: [casper]\nstages: [[{agent: casper, veto: true}]]", "describe them there"),
        ("stages: [{seats: [casper], approve_above: 90}]", "line 1.*less than 1"),
        ("options: [a, b]\nstages: [{seats: [casper], approve_above: 0.9}]", "approves nothing"),
        ("seats: [casper]\noptions: [a, b]\nrule: median", "`ordered`"),
        ("options: [a, b]", "at least 1 seat"),
    ],
)
def test_a_mistake_in_a_file_is_named(tmp_path, text, said):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(Refusal, match=said):
        load_councils(tmp_path)
