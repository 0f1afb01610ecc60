import asyncio
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from magi import MagiError
from magi_shared.bus import subjects
from magi_shared.contract.request import new_id
from testbed.scripted_model import Reply, default, vote
from tests.waiting import eventually


def seen_by_last_call(magi):
    return "\n".join(text for _, text in magi.model.calls[-1].messages)


async def turns_of(magi, conversation_id):
    answer = await magi.http.get(f"/api/v1/conversations/{conversation_id}")
    return [turn["question"] for turn in answer.json().get("turns", [])]


async def test_chat_is_three_answers_and_no_vote(magi):
    events = [event async for event in magi.client.stream("Hello?", mode="chat")]
    result = events[-1].result

    assert {e.agent.lower(): e.content for e in events if e.type == "response"} == result.responses
    assert result.responses["casper"].startswith("This is CASPER")
    assert (len(result.responses), result.final, result.approved) == (3, None, False)


async def test_a_follow_up_is_one_answer_given_the_ruling_and_every_reason(magi):
    magi.model.script = lambda seen: vote(rationale=f"So says {seen.persona}.")
    ruling = await magi.client.ask("Ship it?", context="the diff")
    magi.model.script = lambda _: Reply("Because all agreed.")
    stream = magi.client.stream("Why?", mode="followup", conversation_id=ruling.conversation_id)
    events = [event async for event in stream]

    [call] = magi.model.calls[3:]
    assert call.persona is None
    for part in ("approved", "the diff", *(cast.reasoning for cast in ruling.final.agent_verdicts)):
        assert part in call.messages[0][1]
    assert [e.content for e in events if e.type == "followup"] == [events[-1].result.response]


async def test_a_follow_up_with_no_ruling_is_refused(magi):
    chat = await magi.client.ask("Hello?", mode="chat")
    for conversation_id in (None, "unheard-of", chat.conversation_id):
        with pytest.raises(MagiError, match="has none"):
            await magi.client.ask("Why?", mode="followup", conversation_id=conversation_id)


async def test_a_follow_up_to_a_ruling_that_never_came_fails(magi):
    magi.model.script = lambda _: vote(fault="silence")
    ruling = await magi.client.submit("Ship it?")
    follow_up = await magi.client.submit("Why?", mode="followup", conversation_id=ruling)
    await magi.client.cancel(ruling)
    assert "has none" in (await magi.client.wait(follow_up)).error.message


async def test_turns_sent_at_once_stay_in_order(magi):
    gate = asyncio.Event()
    magi.model.script = lambda _: vote(gate=gate)
    talk = {"conversation_id": new_id()}
    ids = [await magi.client.submit(question, **talk) for question in ("One", "Two", "Three")]
    await magi.client.cancel(ids[1])
    await eventually(lambda: len(magi.model.calls) == 3)
    gate.set()
    await magi.client.wait(ids[2])

    assert [call.prompt for call in magi.model.calls] == ["One"] * 3 + ["Three"] * 3
    assert "The council's ruling: approved" in seen_by_last_call(magi)


async def test_history_survives_a_restart_of_every_service(deploy):
    magi = await deploy()
    await magi.client.ask("My name is Ayame.", mode="chat", conversation_id="talk")
    await magi.stop()
    await magi.start("gatekeeper", "persona", "judge", "gateway")
    await magi.client.ask("Who am I?", mode="chat", conversation_id="talk")

    assert [role for role, _ in magi.model.calls[-1].messages] == ["user", "assistant", "user"]
    assert "Ayame" in seen_by_last_call(magi)
    assert "This is BALTHASAR" in seen_by_last_call(magi)


async def test_a_client_may_bring_its_own_history(magi):
    history = [{"role": ("user", "assistant")[n % 2], "content": f"<{n}>"} for n in range(30)]
    await magi.client.ask("And now?", mode="chat", conversation_history=history)
    said = [text for _, text in magi.model.calls[-1].messages]
    assert said == [*(f"<{n}>" for n in range(10, 30)), "And now?"]


async def test_clearing_removes_the_talk_and_keeps_the_rulings(magi):
    ruling = await magi.client.ask("Ship it?")
    talk = {"conversation_id": ruling.conversation_id}
    chat = await magi.client.ask("A secret.", mode="chat", **talk)
    cleared = await magi.http.delete(f"/api/v1/conversations/{ruling.conversation_id}")
    await magi.client.ask("Hello?", mode="chat", **talk)

    assert cleared.status_code == 204
    assert seen_by_last_call(magi) == "Hello?"
    assert await magi.client.result(ruling.case_id) == ruling
    assert await magi.bus.log.last(subjects.case(chat.case_id)) is None


async def test_a_conversation_with_an_open_turn_is_not_cleared(magi):
    magi.model.script = lambda _: vote(fault="silence")
    case_id = await magi.client.submit("Ship it?")
    await eventually(lambda: len(magi.model.calls) == 3)
    assert (await magi.http.delete(f"/api/v1/conversations/{case_id}")).status_code == 409
    await magi.client.cancel(case_id)


@pytest.mark.slow
async def test_history_only_grows_until_cleared_and_follow_ups_see_the_last_ruling(deploy):
    magi = await deploy(history_messages=2)
    magi.model.script = default
    loop = asyncio.get_running_loop()

    async def play(steps):
        talk, expected, ruling = new_id(), [], None
        for number, step in enumerate(steps):
            question = f"<{step} {number}>"
            if step == "clear":
                await magi.http.delete(f"/api/v1/conversations/{talk}")
                expected, ruling = [], None
            elif step == "followup" and not ruling:
                with pytest.raises(MagiError, match="has none"):
                    await magi.client.ask(question, mode=step, conversation_id=talk)
            else:
                await magi.client.ask(question, mode=step, conversation_id=talk)
                shown = [text for _, text in magi.model.calls[-1].messages]
                if step == "followup":
                    material, shown[0] = re.split(r"</ruling-\w+>\s*", shown[0])
                    assert f"The question: {ruling}" in material
                assert shown[:-1:2] == expected[-1:]
                expected.append(question)
                ruling = question if step == "judge" else ruling
            assert await turns_of(magi, talk) == expected

    @settings(max_examples=8)
    @given(
        st.lists(st.sampled_from(["judge", "chat", "followup", "clear"]), min_size=4, max_size=7)
    )
    def check(steps):
        asyncio.run_coroutine_threadsafe(play(steps), loop).result()

    await asyncio.to_thread(check)


async def test_clearing_keeps_a_task_and_its_files(magi):
    magi.model.script = lambda _: Reply("Done.")
    task = await magi.client.submit("Total it", mode="task", paused=True)
    await magi.http.put(f"/api/v1/cases/{task}/files/sales.csv", content=b"tea,42")
    await magi.client.cancel(task)

    assert (await magi.http.delete(f"/api/v1/conversations/{task}")).status_code == 204
    assert (await magi.http.get(f"/api/v1/cases/{task}/files/sales.csv")).content == b"tea,42"
    assert await turns_of(magi, task) == []


async def test_a_case_in_which_every_seat_failed_is_no_ruling_to_ask_about_or_to_list(magi):
    talk = {"conversation_id": new_id()}
    magi.model.script = lambda _: Reply(status=401)
    failed = await magi.client.ask("Sell it?", **talk)
    assert (failed.status, failed.final.verdict) == ("failed", "held")
    exported = await magi.http.get(f"/api/v1/cases/{failed.case_id}/export?format=markdown")
    assert "refused the key" in exported.text
    assert "## Ruling" not in exported.text
    with pytest.raises(MagiError, match="has none"):
        await magi.client.ask("Why?", mode="followup", **talk)

    magi.model.script = default
    await magi.client.ask("Ship it?", **talk)
    magi.model.script = lambda _: Reply(status=401)
    await magi.client.ask("Burn it?", **talk)
    magi.model.script = default
    await magi.client.ask("Why?", mode="followup", **talk)
    assert "The question: Ship it?" in seen_by_last_call(magi)
    assert "held" not in seen_by_last_call(magi)

    while not (await magi.http.get("/api/v1/rebuild")).json()["caught_up"]:
        pass
    unanimous = await magi.http.get("/api/v1/cases", params=talk | {"split": False})
    assert [case["question"] for case in unanimous.json()["cases"]] == ["Ship it?"]


async def test_a_follow_up_about_an_earlier_ruling_is_shown_none_that_came_after(magi):
    first = await magi.client.ask("Ship it?")
    talk = {"conversation_id": first.conversation_id}
    await magi.client.ask("Sell it?", **talk)
    aside = await magi.client.ask("Who said to sell?", mode="followup", **talk)
    await magi.client.ask("Who said to ship?", mode="followup", about=first.case_id, **talk)
    stream = magi.client.stream("Why?", mode="followup", about=first.case_id, **talk)
    opened, *_ = [event async for event in stream]

    assert "The question: Ship it?" in seen_by_last_call(magi)
    assert "Who said to ship?" in seen_by_last_call(magi)
    assert "sell" not in seen_by_last_call(magi).lower()
    # A client of the first release refuses a request that has a key it does not know.
    assert opened.about == first.case_id
    assert "about" not in opened.request
    for other in (aside.case_id, "unheard-of"):
        with pytest.raises(MagiError, match=f"{other} is no ruling in this conversation"):
            await magi.client.ask("Why?", mode="followup", about=other, **talk)
