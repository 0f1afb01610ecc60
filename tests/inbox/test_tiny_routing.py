import psutil
import pytest

from tests.inbox.owner import Owner

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("local")]


def engines():
    children = (child.as_dict(["pid", "cmdline"]) for child in psutil.Process().children())
    return {c["pid"] for c in children if "magi_shared.models.local.server" in (c["cmdline"] or ())}


async def test_a_tiny_model_is_loaded_once_only_guesses_and_says_what_it_cannot_do(deploy):
    others = engines()
    magi = await deploy(model="local:HuggingFaceTB/SmolLM2-135M-Instruct")
    owner = Owner(magi)

    await magi.client.ask("The app crashes at start", mode="auto", case_id="english")
    item = await owner.get("records/inputs/english")
    assert (item["status"], item["cause"]) == ("awaiting_confirmation", None)
    assert 0 < item["confidence"] <= 1
    assert len(engines() - others) == 1
    foreign = await owner.put_in("起動するとアプリが落ちます")
    assert (foreign["intent"], foreign["cause"]["code"]) == (None, "unsupported_language")

    await magi.stop("gatekeeper")
    assert len(engines() - others) == 1
    await magi.start("gatekeeper")
    item = await owner.settled(await owner.confirm(item, "correct", intent="product_bug"))
    assert "too small to call tools" in item["cause"]["message"]
    await magi.stop()
    assert engines() <= others
