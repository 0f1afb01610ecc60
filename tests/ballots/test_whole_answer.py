"""A seat's analysis, and what a request carries beside its question."""

import csv
import io
import json

import pytest

from magi_gateway.export.markdown import comment
from testbed.archive import claim, decided
from testbed.scripted_model import default, vote

pytestmark = pytest.mark.xdist_group("ballots")

ANALYSIS = "The retry at line 88 of pay charges twice"
ORDER = {"order": 7, "items": ["ランプ"], "paid": False}


async def test_the_analysis_is_in_every_output_and_in_a_follow_up(magi, run):
    magi.model.script = lambda seen: vote(analysis=ANALYSIS) if seen.schema else default(seen)
    result = await magi.client.ask("Merge?", council="thrifty")
    for words in (
        ("show",),
        ("show", "--json"),
        ("wait", "--format=markdown"),
        *(("export", f"--format={format}") for format in ("json", "csv", "markdown")),
    ):
        shown = (await run("cases", *words, result.case_id)).out
        assert shown.count(ANALYSIS) == 2, words
        assert "thrifty" in shown or words[0] == "wait"

    await magi.client.ask("Why?", mode="followup", conversation_id=result.conversation_id)
    assert json.dumps(magi.model.calls[-1].body).count(ANALYSIS) == 2


@pytest.mark.parametrize("context", [ORDER, [1, "two"], 0, False, {}, "7"])
async def test_any_json_is_judged_and_exported_as_it_was_given(magi, context):
    result = await magi.client.ask("Refund?", context=context)
    text = context if context == "7" else json.dumps(context, ensure_ascii=False)
    assert f">\n{text}\n</context-" in magi.model.calls[0].prompt
    # Clients of the first release take the event's context for text.
    opened, *_ = [event async for event in magi.client.events(result.case_id)]
    assert opened.request["context"] == text

    path = f"/api/v1/cases/{result.case_id}/export"
    assert "context" not in (await magi.http.get(path)).json()
    exported = (await magi.http.get(path, params={"context": True})).json()["context"]
    assert (exported, type(exported)) == (context, type(context))


async def test_metadata_comes_back_and_filters_and_reaches_no_model(magi, run):
    ours = {"repo": "acme/shop", "pr": "a=b 41"}
    first = await magi.client.ask("Merge?", metadata=ours, context=ORDER)
    await run("ask", "And this?", "--metadata=repo=acme/shop", f"--conversation={first.case_id}")
    assert first.metadata == ours
    assert "acme" not in json.dumps([seen.body for seen in magi.model.calls])

    async def listed(*pairs, **more):
        page = await magi.http.get("/api/v1/cases", params={"metadata": pairs, **more})
        return [case["metadata"] for case in page.raise_for_status().json()["cases"]]

    assert await listed("repo=acme/shop") == [{"repo": "acme/shop"}, ours]
    assert await listed("repo=acme/shop", "pr=a=b 41", council="default") == [ours]
    assert await listed("repo=acme") == await listed("repo=acme/shop", council="essay") == []
    assert (await magi.http.get("/api/v1/cases?metadata=repo")).status_code == 400

    table = await run("cases", "export", "--metadata=pr=a=b 41", "--context", "--format=csv")
    [row] = csv.DictReader(io.StringIO(table.out))
    assert (json.loads(row["metadata"]), json.loads(row["context"])) == (ours, ORDER)
    await magi.http.delete(f"/api/v1/cases/{first.case_id}")
    assert await listed("pr=a=b 41") == []


@pytest.mark.slow
async def test_the_largest_analyses_of_the_largest_council_still_fit_the_bus(deploy, tmp_path):
    seats = ["melchior"] * 63 + ["casper"]
    options = {f"{n}": "é" * 150 for n in range(190)}
    file = {"seats": seats, "options": options, "on_split": "debate"}
    (tmp_path / "all.yaml").write_text(json.dumps(file))
    magi = await deploy("gatekeeper", "persona", "judge", "gateway", councils=tmp_path)
    long = {"analysis": '"😀' * 2000, "rationale": "\x01" * 100, "deltas": 1}
    magi.model.script = lambda seen: vote(choice=f"{int(seen.persona == 'CASPER')}", **long)

    result = await magi.client.ask("x" * 520_000, council="all")
    assert (result.final.choice, result.final.rounds, result.final.degraded) == ("0", 2, False)
    assert result.final.agent_verdicts[0].analysis.endswith("[The rest is in the case's events.]")


@pytest.mark.parametrize("seats", [3, 64])
def test_a_comment_stays_within_what_github_takes(seats):
    result = decided(claim("one", "Merge?")).result
    votes = [
        result.melchior.model_copy(
            update={"agent_name": f"S{n}", "analysis": "<😀>\n" * (40_000 // seats)}
        )
        for n in range(seats)
    ]
    final = result.final.model_copy(update={"agent_verdicts": votes, "summary": "&" * 30_000})
    written = comment(result.model_copy(update={"final": final}))
    assert 30_000 < len(written.encode("utf-16-le")) // 2 <= 65_536
    assert written.count("(the rest is in the case)") == seats + 1
    assert written.endswith("</sub>")


def test_only_a_japanese_question_gets_a_japanese_label():
    english, japanese = (comment(decided(claim("one", q)).result) for q in ("Merge?", "出しますか"))
    assert english.startswith("### MAGI: approved\n")
    assert japanese.startswith("### MAGI: approved (承認)\n")
