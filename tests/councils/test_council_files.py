import pytest

from magi_gatekeeper.council_files import load_councils
from magi_shared.contract.errors import Refusal


def load(folder, text, name="panel.yaml"):
    (folder / name).write_bytes(text.encode())
    return {council.name: council for council in load_councils(folder)}


def test_a_file_with_a_built_in_name_holds_only_what_differs(tmp_path):
    councils = load(tmp_path, "\ufeffOn_Split: Human\r\n", "Code-Review.YML")
    assert set(councils) == {council.name for council in load_councils(None)}
    review = councils["code-review"]
    assert (review.on_split, [seat.veto for seat in review.seats]) == (
        "human",
        [False, True, False],
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("seats:\n  - casper\n  - {agent: casper, vetoe: true}", "line 3.*vetoe"),
        ("seats: [casper]\nrule: most", "line 2.*majority"),
        ("seats: []", "at least 1"),
        ("seats: [{agent: casper, weight: 0}]", "weight"),
        ("seats: [casper, {agent: melchior, name: casper-1}]", "two seats are called CASPER-1"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, said):
    with pytest.raises(Refusal, match=said):
        load(tmp_path, text)
