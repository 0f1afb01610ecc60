"""What `magi audit` asks of a gateway."""

from typing import NamedTuple

from magi._cli.session.connect import connect
from magi._connection import Connection
from magi_shared.contract.audit import AuditPage
from magi_shared.domain.audit import ChainCheck
from magi_shared.settings import Settings

_PAGE = 1000


class Verification(NamedTuple):
    total: int
    last_sha256: str
    faults: list[str]


async def listed(settings: Settings, filters: dict[str, str | None], limit: int) -> AuditPage:
    async with connect(settings) as gateway:
        page = await _page(gateway.api, **filters, limit=min(limit, _PAGE))
        entries = page.entries
        while page.next_before and (left := limit - len(entries)):
            page = await _page(
                gateway.api, **filters, limit=min(left, _PAGE), before=page.next_before
            )
            entries += page.entries
    return page.model_copy(update={"entries": entries})


async def verified(settings: Settings, expected: str | None) -> Verification:
    """The hashes are worked out here, so the gateway need not be taken at its word."""
    async with connect(settings) as gateway:
        page = newest = await _page(gateway.api, limit=_PAGE)
        check, seen = ChainCheck(page.total), not expected
        while True:
            for entry in page.entries:
                check.take(entry)
                seen = seen or entry.sha256 == expected
            if not page.next_before:
                break
            page = await _page(gateway.api, limit=_PAGE, before=page.next_before)
    check.finish()
    rewritten = [] if seen else ["No entry has the expected hash, so the log was cut or rewritten"]
    last = newest.entries[0].sha256 if newest.entries else ""
    return Verification(newest.total, last, check.faults + rewritten)


async def _page(api: Connection, **params: str | int | None) -> AuditPage:
    given = {name: value for name, value in params.items() if value}
    return AuditPage.model_validate_json((await api.request("GET", "audit", params=given)).content)
