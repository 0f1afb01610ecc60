"""Calibrating precedents, on cases whose truth is known."""

import sys

import numpy as np
import pytest

from benchmarks.precedents import bound
from benchmarks.precedents.in_memory import MODEL, council_of, decide, index_of
from magi_recorder.precedents.fitting import calibrate
from magi_recorder.precedents.vectors import vectors_of
from magi_shared.contract.errors import Refusal
from magi_shared.contract.precedents import FitRequest, Wording
from magi_shared.models.embedding import open_embedder
from testbed.scripted_model import ScriptedModel

COUNCIL = council_of(["approve", "reject"])


def points(count, dimensions, seed=0):
    vectors = np.random.default_rng(seed).normal(size=(count, dimensions)).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def fitted(vectors, approved, copies=1):
    past = [
        (Wording(question=str(n)), "approve" if yes else "reject") for n, yes in enumerate(approved)
    ]
    index = index_of(past * copies, np.concatenate([vectors] * copies))
    return index, calibrate(index, MODEL, FitRequest(council=COUNCIL, max_error=0.05, risk=0.05))


@pytest.mark.slow
def test_the_bound_holds_for_precedents_and_seats_together():
    outcomes = [bound.simulate(seed, fresh=1000) for seed in range(5)]
    assert max(outcome.error for outcome in outcomes) <= bound.MAX_ERROR
    assert any(outcome.by_precedent > 0.2 and outcome.by_seats > 0.1 for outcome in outcomes)


async def test_precedents_are_refused_where_a_number_decides(monkeypatch):
    async with ScriptedModel() as model:
        for name, value in model.env.items():
            monkeypatch.setenv(name, value)
        found = await bound.on_amounts(open_embedder("openai:words"), 0, 600)
        embedder, amounts = open_embedder("openai:words"), ["Refund $400", "Refund $4,000.50"]
        small, large = await vectors_of(embedder, amounts)
    assert small.tolist() == large.tolist()
    assert (found.fit.rung, found.declined in ("chance", "error_too_high")) == (None, True)
    assert f"False approvals: {found.tried.false_approvals}, of the" in found.message


def test_they_are_refused_if_the_commonest_answer_would_do_as_well():
    _, found = fitted(points(900, 8), np.random.default_rng(1).random(900) < 0.99)
    assert (found.fit.rung, found.declined) == (None, "chance")
    assert found.tried.errors / found.tried.covered < 0.02


def test_copies_of_a_case_do_not_vouch_for_it():
    _, found = fitted(points(300, 64), np.random.default_rng(1).random(300) < 0.5, copies=5)
    assert (found.fit.rung, found.tried.cases < 150) == (None, True)


def test_too_few_are_told_how_many_it_takes():
    vectors = points(60, 3)
    _, found = fitted(vectors, vectors[:, 0] > 0)
    assert (found.declined, "at least 177" in found.message) == ("too_few_labels", True)


def test_a_case_that_is_like_none_of_them_is_not_decided():
    vectors = np.pad(points(600, 3), ((0, 0), (0, 1)))
    index, found = fitted(vectors, vectors[:, 0] > 0)
    near, far = np.array([[1, 0, 0, 0], [0.6, 0, 0, 0.8]], np.float32)
    answers = [decide(index, COUNCIL, found.fit, Wording(question="?"), v) for v in (near, far)]
    assert answers == ["approve", None]


def test_the_search_by_signs_finds_the_truly_nearest():
    vectors = points(5000, 100)
    index = index_of([(Wording(question=str(n)), "approve") for n in range(5000)], vectors)
    for asked in points(5, 100, seed=1):
        [found] = index.nearest(asked, index.rows["alive"], 1)
        assert index.place_of(found.id) == np.argmax(vectors @ asked)


async def test_an_embedding_model_that_fails_says_what_to_check(monkeypatch, tmp_path):
    async with ScriptedModel() as model:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{model.url}/elsewhere")
        monkeypatch.setenv("OPENAI_API_KEY", "dummy")
        with pytest.raises(Refusal, match=r"openai:x answered 404\. Check OPENAI_BASE_URL"):
            await open_embedder("openai:x").embed(["Hello"])
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(Refusal, match=r"magi-council\[precedents\]"):
        await open_embedder(f"local:{tmp_path}").embed(["Hello"])
