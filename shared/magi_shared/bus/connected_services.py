"""Which services are connected to the bus, by the servers' own account."""

from collections import Counter
from contextlib import suppress

from nats.aio.client import Client
from pydantic_core import from_json, to_json

SERVICES = ("gatekeeper", "persona", "judge", "gateway", "recorder")

_FIRST_ANSWER_S = 2
_NEXT_ANSWER_S = 0.5


async def connected_services(nats: Client) -> Counter[str] | None:
    """How many replicas each service has. None if this NATS user may not ask."""
    names: list[str] = []
    servers = 0
    inbox = await nats.subscribe(nats.new_inbox())
    # Open to every account, for its own connections. Each server of a cluster answers.
    await nats.publish("$SYS.REQ.ACCOUNT.PING.CONNZ", to_json({"limit": 1024}), inbox.subject)
    with suppress(TimeoutError):
        while True:
            answer = await inbox.next_msg(_NEXT_ANSWER_S if servers else _FIRST_ANSWER_S)
            if not (about := from_json(answer.data or b"{}").get("data")):
                break
            servers += 1
            names += [client.get("name", "") for client in about.get("connections") or ()]
            if "cluster" not in from_json(answer.data)["server"]:
                break
    await inbox.unsubscribe()
    counted = Counter({service: names.count(f"magi-{service}") for service in SERVICES})
    return +counted if servers else None
