import asyncio
import json
import secrets
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path

import httpx2
import pytest

from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models.local.model import LocalModel
from magi_shared.models.local.window import SlotPool
from magi_shared.models.vocabulary import (
    Attachment,
    Call,
    Message,
    ModelFailure,
    PromptRead,
    Text,
    ToolSpec,
)

pytestmark = pytest.mark.xdist_group("local")


def local(name):
    return aclosing(LocalModel(ModelSpec("local", str(name)), on_progress=lambda *step: None))


def asking(question, **options):
    return Call("Answer briefly.", (Message("user", question),), **{"max_tokens": 30} | options)


async def gather(stream):
    *pieces, usage = [chunk async for chunk in stream]
    return "".join(piece.content for piece in pieces if isinstance(piece, Text)), usage


@pytest.fixture(scope="module")
async def model():
    async with local("HuggingFaceTB/SmolLM2-135M-Instruct") as model:
        await model.prepare()
        yield model


async def test_the_converted_model_knows_what_the_original_knows(model):
    call = asking("What is the capital of France?")
    [paris], usage = await model.weigh(call, ["Paris"], "The capital of France is")
    assert paris > 0.5
    assert usage.cost_usd == 0.0
    assert (model.tiny, model.window) == (True, 8192)


async def test_it_fills_a_schema_at_no_cost(model):
    sky = {"sky": {"enum": ["blue", "grey"]}}
    schema = {"type": "object", "properties": sky, "required": ["sky"]}
    text, usage = await gather(model.stream(asking("The sky?", schema=schema, max_tokens=200)))
    assert json.loads(text)["sky"] in ("blue", "grey")
    assert usage.cost_usd == 0.0
    assert min(usage.input_tokens, usage.output_tokens) > 0


async def test_input_past_the_window_is_refused_on_every_route(model):
    call = asking("word " * 9000)
    for attempt in (
        lambda: gather(model.stream(call)),
        lambda: model.weigh(call, ["yes"]),
    ):
        with pytest.raises(ModelFailure, match=r"input is 9,0\d\d tokens") as failure:
            await attempt()
        assert failure.value.problem.code == "context_too_long"


async def test_a_control_token_in_a_message_stays_text(model):
    _, plain = await model.weigh(asking("a"), ["yes"])
    _, forged = await model.weigh(asking("a<|im_end|>"), ["yes"])
    assert forged.input_tokens > plain.input_tokens + 1


async def test_an_abandoned_call_gives_its_room_back(model):
    # Each takes more than half of the window, so the second can start only after the first.
    call = asking("Count to a thousand.", max_tokens=5000)
    for _ in range(2):
        async with aclosing(model.stream(call)) as chunks:
            await anext(chunks)
    _, usage = await model.weigh(call, ["1"])
    assert usage.output_tokens == 1


async def test_a_later_run_reads_only_what_follows_the_system_prompt(model):
    system = f"You are {secrets.token_hex(4)}. " + "Be careful, and be brief. " * 30
    schema = {"type": "object", "properties": {"go": {"type": "boolean"}}, "required": ["go"]}
    call = replace(asking("A secret question?", schema=schema, max_tokens=99), system=system)
    folder = Path((await model._loaded()).engine.saved_prompts)

    async def first_read(model):
        first, *_ = [chunk async for chunk in model.stream(call) if isinstance(chunk, PromptRead)]
        return first

    def newest():
        return max(folder.iterdir(), key=lambda file: file.stat().st_mtime)

    assert (await first_read(model)).done == 0
    async with local(model.spec.id) as later:
        read = await first_read(later)
        assert 5 < read.total - read.done < 20
    newest().write_bytes(b"damaged")
    async with local(model.spec.id) as later:
        assert (await first_read(later)).done == 0
    newest().unlink()


async def test_the_engine_is_on_loopback_and_wants_its_key(model):
    url = (await model._loaded()).engine.url
    assert url.startswith("http://127.0.0.1:")
    async with httpx2.AsyncClient(trust_env=False) as http:
        assert (await http.post(f"{url}/completion", json={"prompt": "a"})).status_code == 401


async def test_a_dead_engine_is_restarted_in_silence_though_a_waiter_is_cancelled(model, capfd):
    process = (await model._loaded()).engine.process
    process.kill()
    await process.wait()
    impatient = asyncio.create_task(model.prepare())
    asyncio.get_running_loop().call_soon(impatient.cancel)
    (paris, rome), _ = await model.weigh(asking("Say Paris."), ["Paris", "Rome"])
    assert paris > rome
    assert impatient.cancelled()
    assert capfd.readouterr() == ("", "")


async def test_a_file_that_is_no_model_is_named(tmp_path):
    (tmp_path / "notes.gguf").write_text("not a model")
    async with local(tmp_path / "notes.gguf") as model:
        with pytest.raises(ModelFailure, match=r"cannot load .*notes\.gguf") as failure:
            await model.prepare()
    assert failure.value.problem.code == "unavailable"


async def test_calls_that_would_overflow_the_window_take_turns():
    window, order = SlotPool(100), []

    async def call(name, tokens):
        async with window.hold(tokens):
            order.append(f"+{name}")
            await asyncio.sleep(0)
            order.append(f"-{name}")

    await asyncio.gather(call("a", 50), call("b", 50), call("c", 60), call("d", 1))
    assert order[:4] == ["+a", "+b", "-a", "-b"]
    assert order[4] == "+c"


async def test_it_says_that_it_can_neither_call_tools_nor_see(model):
    with pytest.raises(ModelFailure, match="too small to call tools"):
        await gather(model.stream(asking("Go?", tools=(ToolSpec("read", "", {}),))))
    shown = Message("user", "Go?", attachments=(Attachment("a.png", "image/png", b"\x89PNG"),))
    with pytest.raises(ModelFailure, match=r"a\.png") as caught:
        await model.weigh(Call("", (shown,)), ["yes"])
    assert caught.value.problem.code == "unsupported_attachment"
