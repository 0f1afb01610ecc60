"""Sessions, kept hashed on the bus, so that any gateway knows a cookie that another gave out."""

import asyncio
import secrets
from collections.abc import Sequence
from datetime import timedelta

from nats.js import JetStreamContext

from magi_gateway.auth.caller import Caller, Note
from magi_gateway.auth.people import scopes_of
from magi_shared.bus.bucket import Bucket
from magi_shared.bus.streams import SESSIONS
from magi_shared.contract.base import now
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.keys import fingerprint
from magi_shared.contract.request import is_id
from magi_shared.contract.sessions import Person, Session, StoredSession
from magi_shared.settings import Settings


class Sessions:
    def __init__(self, js: JetStreamContext, settings: Settings, note: Note) -> None:
        self._bucket = Bucket(js, SESSIONS, StoredSession)
        self._settings, self._note = settings, note
        self._seen_in_force: dict[str, int] = {}
        """The bucket's revision when `ended_among` last read each session."""

    async def begin(self, person: Person) -> str | None:
        """The cookie's secret, or None for someone whose groups give them nothing."""
        if not (scopes := sorted(self._scopes(person))):
            return None
        secret = f"{person.owner}.{secrets.token_urlsafe(32)}"
        expires = now() + timedelta(hours=self._settings.session_hours)
        session = StoredSession(**dict(person), id=_id_of(secret), scopes=scopes, expires=expires)
        await self._note(
            self._caller(session), "signed_in", subject=person.subject, scopes=" ".join(scopes)
        )
        await self._bucket.put(session.id, session)
        return secret

    async def identify(self, secret: str) -> Caller:
        session = await self._find(secret)
        if not (session and self._admits(session)):
            raise Refusal("unauthorized", "The session has ended. Sign in again")
        return self._caller(session)

    async def caller_for(self, owner: str) -> Caller | None:
        """That person as their newest session has them, if they are signed in."""
        theirs = await self._bucket.all(f"{owner}.*") if is_id(owner) else []
        live = [session for session in theirs if self._admits(session)]
        return self._caller(max(live, key=lambda session: session.created)) if live else None

    async def end(self, secret: str) -> None:
        if session := await self._find(secret):
            await self._revoke(session)

    async def revoke_all_of(self, person: str, by: Caller) -> int:
        """How many were ended. `person` is an owner, or a name that only one owner has."""
        known = await self._bucket.all()
        owners = {each.owner for each in known if each.owner == person} or {
            each.owner for each in known if each.name.casefold() == person.casefold()
        }
        if not owners:
            raise Refusal("not_found", f"Nobody called {quote(person)} has signed in lately")
        if len(owners) > 1:
            several = ", ".join(sorted(owners))
            raise Refusal("conflict", f"Several people have that name. Give one of {several}")
        if live := [each for each in known if each.owner in owners and each.in_force]:
            await self._note(by, "sessions_revoked", owner=live[0].owner, name=live[0].name)
            await asyncio.gather(*map(self._revoke, live))
        return len(live)

    async def in_force(self) -> list[Session]:
        oldest_first = sorted(await self._bucket.all(), key=lambda session: session.created)
        return [Session(**session.model_dump()) for session in oldest_first if session.in_force]

    async def ended_among(self, held: Sequence[StoredSession]) -> set[str]:
        """The ids of those that have ended. They are read again only if the bucket has changed."""
        revision = await self._bucket.revision()
        stale = list({s.id for s in held if self._seen_in_force.get(s.id) != revision})
        stored = zip(stale, await asyncio.gather(*map(self._bucket.get, stale)), strict=True)
        ended = {id for id, session in stored if not (session and session.in_force)}
        ended |= {session.id for session in held if not session.in_force}
        self._seen_in_force = {s.id: revision for s in held if s.id not in ended}
        return ended

    async def _find(self, secret: str) -> StoredSession | None:
        return await self._bucket.get(_id_of(secret)) if is_id(_owner_in(secret)) else None

    async def _revoke(self, session: StoredSession) -> None:
        if session.in_force:
            await self._bucket.put(session.id, session.model_copy(update={"revoked": now()}))

    def _admits(self, session: Session) -> bool:
        return session.in_force and bool(self._scopes(session))

    def _scopes(self, person: Person) -> frozenset[str]:
        """By today's settings. Another provider's groups mean nothing."""
        if person.issuer.rstrip("/") != (self._settings.oidc_issuer or "").rstrip("/"):
            return frozenset()
        return scopes_of(person.groups, self._settings.group_scopes)

    def _caller(self, session: StoredSession) -> Caller:
        scopes, groups = self._scopes(session), frozenset(session.groups)
        return Caller(session.owner, scopes, groups=groups, name=session.name, session=session)


def _owner_in(secret: str) -> str:
    return secret.partition(".")[0]


def _id_of(secret: str) -> str:
    return f"{_owner_in(secret)}.{fingerprint(secret)}"
