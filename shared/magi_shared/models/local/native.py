"""llama.cpp's own routes, for what its OpenAI route does not offer."""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any, Literal

import httpx2

from magi_shared.models.openai_request import request
from magi_shared.models.vocabulary import Call, Json, ModelFailure


class Native:
    def __init__(self, url: str, key: str, *, thinks: bool) -> None:
        self._thinks = thinks
        self._template_fields: Json = {"chat_template_kwargs": {"enable_thinking": thinks}}
        self._http = httpx2.AsyncClient(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"},
            timeout=None,  # The caller keeps the deadline.
            limits=httpx2.Limits(max_keepalive_connections=0),  # The server drops reused ones.
            trust_env=False,  # No proxy stands between us and loopback.
        )

    async def parameter_count(self) -> int:
        return int((await self._ask("GET", "/v1/models"))["data"][0]["meta"]["n_params"])

    async def window_size(self) -> int:
        return int((await self._ask("GET", "/props"))["default_generation_settings"]["n_ctx"])

    async def chat_fields(self) -> Json:
        """What every call to the OpenAI route adds to its body."""
        prompt = await self._as_prompt(messages=[{"role": "user", "content": "Hello"}])
        # Unless its format is `none`, a reply may open with thoughts of any length, outside the
        # schema's grammar. A template that closes the thoughts itself fails with that format.
        if self._thinks or prompt.rstrip().endswith("</think>"):
            return self._template_fields
        return self._template_fields | {"reasoning_format": "none"}

    async def tokens(self, call: Call, opening: str = "") -> list[int]:
        """The call in the model's chat format, up to and with the `opening` of the answer."""
        body = request("", call)
        chat = {name: body[name] for name in ("messages", "tools") if name in body}
        text = await self._as_prompt(**chat) + opening
        return list(
            (await self._ask("POST", "/tokenize", content=text, add_special=True))["tokens"]
        )

    async def next_tokens(self, prompt: Sequence[int], slot: int) -> list[tuple[str, float]]:
        """The likeliest tokens to follow the prompt, with their log probabilities."""
        once = {"n_predict": 1, "n_probs": 40, "temperature": 0}
        answer = await self._ask("POST", "/completion", prompt=prompt, id_slot=slot, **once)
        steps = answer.get("completion_probabilities")
        if not steps:
            raise ModelFailure(
                "invalid_output", "The local model gave no token probabilities.", transient=True
            )
        return [(token["token"], token["logprob"]) for token in steps[0]["top_logprobs"]]

    async def read(self, prompt: Sequence[int], slot: int) -> AsyncGenerator[int]:
        """Have a slot read the prompt, and give how many tokens it has read as it goes."""
        only = {"n_predict": 1, "stream": True, "return_progress": True}
        async with self._request("POST", "/completion", prompt=prompt, id_slot=slot, **only) as got:
            async for line in got.aiter_lines():
                step = json.loads(line.removeprefix("data: ")) if line.startswith("data: ") else {}
                if "error" in step:
                    raise _refused(step)
                if progress := step.get("prompt_progress"):
                    yield progress["processed"]

    async def on_slot(self, slot: int, action: Literal["save", "restore"], file: str) -> None:
        await self._ask("POST", f"/slots/{slot}?action={action}", filename=file)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _as_prompt(self, **chat: object) -> str:
        answer = await self._ask("POST", "/apply-template", **chat, **self._template_fields)
        return str(answer["prompt"])

    async def _ask(self, method: str, route: str, **body: object) -> Any:
        async with self._request(method, route, **body) as response:
            return json.loads(await response.aread())

    @asynccontextmanager
    async def _request(
        self, method: str, route: str, **body: object
    ) -> AsyncIterator[httpx2.Response]:
        try:
            async with self._http.stream(method, route, json=body or None) as response:
                if response.is_error:
                    raise _refused(json.loads(await response.aread()))
                yield response
        except httpx2.TransportError as error:
            raise ModelFailure(
                "unavailable", "The local model stopped answering.", transient=True
            ) from error


def _refused(answer: Any) -> ModelFailure:
    return ModelFailure("model_error", f"The local model failed: {answer['error']['message']}")
