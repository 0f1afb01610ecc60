"""Ollama's own routes, which tell what its OpenAI route hides: that input did not fit."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

from magi_shared.models.endpoint import Endpoint
from magi_shared.models.vocabulary import Json

if TYPE_CHECKING:
    from magi_shared.models.http_transport import HttpTransport

SMALLEST_WINDOW = 2048
TEMPLATE_TOKENS = 128


def base_url(host: str | None) -> str:
    """The URL of a server named as in OLLAMA_HOST: `box`, `:8080`, `https://box/`."""
    host = (host or "").rstrip("/").removesuffix("/v1")
    if "://" not in host:
        address, slash, path = host.partition("/")
        address = address if address.partition(":")[0] else f"127.0.0.1{address}"
        port = "" if ":" in address.rpartition("]")[2] else ":11434"
        host = f"http://{address}{port}{slash}{path}"
    # The same variable tells the server where to listen, so it often names every interface.
    return host.replace("//0.0.0.0", "//127.0.0.1")


@dataclass(frozen=True)
class Routes:
    client: "HttpTransport"
    endpoint: Endpoint

    async def try_input(self, request: Json) -> None:
        """Have the input read with cutting off, so that the server refuses it if it is too long.

        The server keeps what it read, so the call that follows does not pay for it again.
        """
        prompt = {
            "messages": [_in_own_format(message) for message in request["messages"]],
            "tools": request.get("tools", []),
        }
        # A token is at least a byte.
        if len(json.dumps(prompt)) + TEMPLATE_TOKENS >= SMALLEST_WINDOW:
            briefly = {"stream": False, "truncate": False, "options": {"num_predict": 1}}
            body = {"model": request["model"], **prompt, **briefly}
            await self.client.ask(self.endpoint, "/api/chat", body)

    async def sees(self) -> bool:
        """A model with no vision may be given the message without its images, and no error."""
        about = await self.client.ask(self.endpoint, "/api/show", {"model": self.endpoint.spec.id})
        return "vision" in about.get("capabilities", ())

    async def window(self) -> int | None:
        """The server tells it only while the model is loaded."""
        running = (await self.client.ask(self.endpoint, "/api/ps")).get("models") or ()
        name = self.endpoint.spec.id.lower()
        ours = (m for m in running if m.get("name", "").lower() in (name, f"{name}:latest"))
        return next((m.get("context_length") for m in ours), None)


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
