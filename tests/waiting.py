import asyncio
import inspect


async def eventually(check, within_s=20):
    """The first true value of `check`, for a state that no event announces."""
    async with asyncio.timeout(within_s):
        while True:
            value = check()
            if value := await value if inspect.isawaitable(value) else value:
                return value
            await asyncio.sleep(0.02)
