import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from magi_shared.models.local.native import Native


@pytest.mark.parametrize(
    ("prompt", "thinks", "reasoning_format"),
    [
        ("<|start_of_role|>assistant<|end_of_role|>", False, "none"),
        ("<|im_start|>assistant\n<think>\n\n</think>\n", False, None),
        ("<|im_start|>assistant\n", True, None),
    ],
)
async def test_thoughts_are_shut_out_only_where_the_template_leaves_them_open(
    prompt, thinks, reasoning_format
):
    async def apply_template(_):
        return web.json_response({"prompt": prompt})

    app = web.Application()
    app.router.add_post("/apply-template", apply_template)
    async with TestServer(app) as server:
        native = Native(str(server.make_url("")), "dummy", thinks=thinks)
        fields = await native.chat_fields()
        await native.aclose()
    assert fields.get("reasoning_format") == reasoning_format
