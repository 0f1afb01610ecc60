from contextlib import AsyncExitStack

import pytest

from tests.operations.receiver import receiving


@pytest.fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
def receiver(stack):
    """`await receiver()` starts one."""
    return lambda: stack.enter_async_context(receiving())
