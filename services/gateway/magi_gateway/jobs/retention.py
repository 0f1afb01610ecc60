"""Deleting jobs once they have been over for `retention_days`, and files that no job names."""

import asyncio
from datetime import timedelta

from magi_gateway.jobs.job_service import JobService
from magi_shared.contract.base import now

_UNUSED = timedelta(days=1)
_LONGEST_SLEEP_S = 600


async def sweep(jobs: JobService, days: float | None) -> None:
    if days:
        before = now() - timedelta(days=days)
        for job in [job async for _, job in jobs.store.all() if job.created < before]:
            if (shown := await jobs.shown(job)).ended and shown.updated < before:
                await jobs.erase(job)
    await jobs.store.drop_loose(now() - _UNUSED)


async def keep_swept(jobs: JobService) -> None:
    days = jobs.cases.settings.retention_days
    while True:
        await sweep(jobs, days)
        await asyncio.sleep(min(86_400 * (days or 1), _LONGEST_SLEEP_S))
