"""Ollama's own routes, which tell what its OpenAI route hides: that input did not fit."""

import json
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from magi_shared.models.vocabulary import Json

if TYPE_CHECKING:
    from openai import AsyncOpenAI

SMALLEST_WINDOW = 2048
TEMPLATE_TOKENS = 128


def base_url(host: str | None) -> str:
    """The OpenAI route of a server named as in OLLAMA_HOST: `box`, `:8080`, `https://box/`."""
    host = (host or "").rstrip("/").removesuffix("/v1")
    if "://" not in host:
        address, slash, path = host.partition("/")
        address = address if address.partition(":")[0] else f"127.0.0.1{address}"
        port = "" if ":" in address.rpartition("]")[2] else ":11434"
        host = f"http://{address}{port}{slash}{path}"
    # The same variable tells the server where to listen, so it often names every interface.
    return host.replace("//0.0.0.0", "//127.0.0.1") + "/v1"


async def try_input(client: "AsyncOpenAI", request: Json) -> None:
    """Have the input read with cutting off, so that the server refuses it if it is too long.

    The server keeps what it read, so the call that follows does not pay for it again.
    """
    from openai import NotFoundError

    prompt = {
        "messages": [_in_own_format(message) for message in request["messages"]],
        "tools": request.get("tools", []),
    }
    if len(json.dumps(prompt)) + TEMPLATE_TOKENS < SMALLEST_WINDOW:  # A token is at least a byte.
        return
    body = prompt | {
        "model": request["model"],
        "stream": False,
        "truncate": False,
        "options": {"num_predict": 1},
    }
    with suppress(NotFoundError):  # The call itself will say so if the model is missing.
        await client.post(_route(client, "chat"), body=body, cast_to=object)


async def sees(client: "AsyncOpenAI", model_id: str) -> bool:
    """A model with no vision may be given the message without its images, and no error."""
    about: Any = await client.post(_route(client, "show"), body={"model": model_id}, cast_to=object)
    return "vision" in about.get("capabilities", ())


async def overflowed(client: "AsyncOpenAI", model_id: str, total_tokens: int) -> bool:
    """Whether the answer grew past the window, and so pushed some of the input out."""
    from openai import NotFoundError

    if total_tokens <= SMALLEST_WINDOW:
        return False
    with suppress(NotFoundError):
        running: Any = await client.get(_route(client, "ps"), cast_to=object)
        names = (model_id.lower(), f"{model_id.lower()}:latest")
        windows = [m.get("context_length") for m in running["models"] if m["name"].lower() in names]
        return any(window and total_tokens > window for window in windows)
    return False


def _in_own_format(message: Json) -> Json:
    own = {"role": message["role"], "content": message["content"]}
    if isinstance(parts := message["content"], list):
        own["content"] = "\n\n".join(part["text"] for part in parts if "text" in part)
        urls = [part["image_url"]["url"] for part in parts if "image_url" in part]
        own["images"] = [url.partition(",")[2] for url in urls]
    if thought := message.get("reasoning"):
        own["thinking"] = thought
    if calls := [call["function"] for call in message.get("tool_calls", ())]:
        own["tool_calls"] = [
            {"function": call | {"arguments": json.loads(call["arguments"])}} for call in calls
        ]
    return own


def _route(client: "AsyncOpenAI", name: str) -> str:
    return str(client.base_url.join(f"../api/{name}"))
