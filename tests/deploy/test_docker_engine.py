"""When the fixtures take their servers from containers."""

import asyncio

from aiohttp import test_utils, web

from testbed.servers import docker_answers


async def test_an_engine_is_used_only_if_it_is_named_and_answers(monkeypatch, tmp_path):
    async def answer(request):
        if request.path.endswith("/_ping"):
            return web.Response(text="OK")
        return web.json_response({"ApiVersion": "1.45"})

    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    for name in ("DOCKER_HOST", "DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH"):
        monkeypatch.delenv(name, raising=False)
    assert not docker_answers()

    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine")
    assert not docker_answers()

    async with test_utils.RawTestServer(answer, host="127.0.0.1") as engine:
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{engine.port}")
        assert await asyncio.to_thread(docker_answers)
