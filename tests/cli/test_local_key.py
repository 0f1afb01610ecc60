"""A command beside `magi up` uses the key in the data folder, which each run replaces."""

from contextlib import AsyncExitStack, aclosing

import pytest
from pydantic import SecretStr

from magi import MagiError
from magi._cli.session.connect import connect
from magi._runtime.stack import stack
from magi_shared.settings import Settings
from testbed.child import lasting_port

ADMIN = "with-a-key-nobody-is-anonymous"


async def test_a_command_outlasts_a_restart_and_a_revoked_key_is_not_replaced(tmp_path):
    settings = Settings(data_dir=tmp_path, port=lasting_port(), nats_port=0, bootstrap_key=ADMIN)
    async with AsyncExitStack() as commands:
        async with stack(settings, ["gatekeeper"], lasting=True):
            following = await commands.enter_async_context(connect(settings))
            asking = await commands.enter_async_context(connect(settings))
            case_id = await following.client.submit("Ship it?")

            key = (await asking.api.request("POST", "keys", json={"owner": "ci"})).json()
            with_key = settings.model_copy(update={"api_key": SecretStr(key["key"])})
            revoked = await commands.enter_async_context(connect(with_key))
            await asking.api.request("DELETE", f"keys/{key['id']}")

        async with stack(settings, ["gatekeeper"], lasting=True):
            async with aclosing(following.client.events(case_id)) as events:
                assert (await anext(events)).type == "case_opened"
            assert await asking.client.submit("And this?")
            with pytest.raises(MagiError, match="revoked"):
                await revoked.client.submit("And this?")
