"""The API keys, kept hashed on the bus and mirrored in every gateway."""

import asyncio
import hmac
import secrets
from collections.abc import Callable
from datetime import timedelta

from nats.js import JetStreamContext

from magi_gateway.auth.caller import ANONYMOUS, OPERATOR, Caller, Note
from magi_shared.bus.bucket import Bucket
from magi_shared.bus.streams import KEYS
from magi_shared.contract.base import now
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.keys import Key, KeyRequest, NewKey, StoredKey, fingerprint

_ID_LENGTH = 12
_REFRESH_S = 0.5


class ApiKeys:
    def __init__(
        self,
        js: JetStreamContext,
        operator_key: str | None,
        on_change: Callable[[], None],
        note: Note,
    ) -> None:
        self._bucket = Bucket(js, KEYS, StoredKey)
        self.operator = operator_key and fingerprint(operator_key)
        self._on_change, self._note = on_change, note
        self._keys: dict[str, StoredKey] = {}
        self._revision = 0
        self._refreshing = asyncio.Lock()
        self.always_required = False

    @property
    def required(self) -> bool:
        """Revoked keys count: revoking the last one must not open the door."""
        return self.always_required or bool(self._keys)

    async def identify(self, secret: str | None) -> Caller:
        if not secret:
            if self.required:
                raise Refusal("unauthorized", "This server needs an API key. Set MAGI_API_KEY")
            return ANONYMOUS
        digest = fingerprint(secret)
        if self.operator and hmac.compare_digest(digest, self.operator):
            return OPERATOR
        if digest[:_ID_LENGTH] not in self._keys:
            await self.refresh()
        if not self.required:
            return ANONYMOUS
        key = self._keys.get(digest[:_ID_LENGTH])
        if not key or key.revoked or not hmac.compare_digest(digest, key.sha256):
            raise Refusal("unauthorized", "The API key is unknown or has been revoked")
        if not key.in_force:
            raise Refusal("unauthorized", f"The API key expired on {key.expires:%F at %R} UTC")
        return Caller(key.owner, frozenset(key.scopes), key, frozenset(key.groups))

    def still_admits(self, caller: Caller) -> bool:
        if caller.key:
            key = self._keys.get(caller.key.id)
            return key is not None and key.in_force
        return caller is not ANONYMOUS or not self.required

    async def create(self, wanted: KeyRequest, by: Caller) -> NewKey:
        secret = f"magi_{secrets.token_urlsafe(32)}"
        key = await self.adopt(secret, wanted, by)
        return NewKey(**key.model_dump(exclude={"sha256"}), key=secret)

    async def adopt(self, secret: str, wanted: KeyRequest, by: Caller) -> StoredKey:
        """Store a key unless it is known, so that a restart does not undo a revocation."""
        digest = fingerprint(secret)
        key = await self._bucket.get(digest[:_ID_LENGTH])
        if not key:
            expires = now() + timedelta(seconds=wanted.expires_in) if wanted.expires_in else None
            key = StoredKey(
                id=digest[:_ID_LENGTH], sha256=digest, expires=expires, **wanted.model_dump()
            )
            await self._note(by, "key_created", **_about(key))
            await self._bucket.put(key.id, key)
        await self.refresh()
        return key

    async def revoke(self, key_id: str, by: Caller) -> None:
        await self.refresh()
        if not (key := self._keys.get(key_id)):
            raise Refusal("not_found", f"No key has the id {quote(key_id, 14)}")
        if not key.revoked:
            await self._note(by, "key_revoked", key=key.id, owner=key.owner)
            await self._bucket.put(key.id, key.model_copy(update={"revoked": now()}))
            await self.refresh()

    async def keys(self) -> list[Key]:
        await self.refresh()
        oldest_first = sorted(self._keys.values(), key=lambda key: key.created)
        return [Key(**key.model_dump()) for key in oldest_first]

    async def refresh(self) -> None:
        if await self._bucket.revision() == self._revision:
            return
        async with self._refreshing:
            revision = await self._bucket.revision()
            self._keys = {key.id: key for key in await self._bucket.all()}
            self._revision = revision
        self._on_change()

    async def follow(self) -> None:
        while True:
            await asyncio.sleep(_REFRESH_S)
            # Nothing is written when a key expires.
            self._on_change()
            await self.refresh()


def _about(key: Key) -> dict[str, str]:
    about = {"key": key.id, "owner": key.owner, "scopes": " ".join(key.scopes)}
    if key.groups:
        about["groups"] = ", ".join(key.groups)
    if key.expires:
        about["expires"] = key.expires.isoformat(timespec="seconds")
    return about
