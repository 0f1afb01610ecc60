import shutil
from contextlib import AsyncExitStack

import pytest

from testbed.deployment import SERVICES, deployed
from tests.chat.errands import HERE, errands
from tests.chat.sdk import EXAMPLE, Chat, sdk_of

VALET = """
name: valet
role: a valet
role_description: You run errands.
middleware: [subagents]
tools: ["payments:process_payment", "valet_tools:wonder"]
browser_tools: [{name: read_clock, description: The time where the user is.}]
policies: {process_payment: human}
"""
VALET_TOOLS = '''
async def wonder(use):
    """Ask the user."""
    use.progress("asking")
    return await use.ask_person("Tea or coffee?")
'''
PAYING_PERSONA = 'tools: ["payments:process_payment"]\npolicies: {process_payment: human}\n'


@pytest.fixture(scope="session")
async def chat_deployment(tmp_path_factory):
    agents = shutil.copytree(EXAMPLE / "agents", tmp_path_factory.mktemp("chat") / "agents")
    (agents / "valet.yaml").write_text(VALET)
    (agents / "valet_tools.py").write_text(VALET_TOOLS)
    for persona in ("melchior", "casper"):
        (agents / f"{persona}.yaml").write_text(PAYING_PERSONA)
    async with deployed(*SERVICES, "gateway-2", agents=agents, allowed_origins="*") as magi:
        yield magi


@pytest.fixture
def magi(chat_deployment):
    chat_deployment.model.script = errands
    chat_deployment.model.calls.clear()
    return chat_deployment


@pytest.fixture(scope="session")
async def sdks():
    started = {}
    async with AsyncExitStack() as stack:

        async def sdk(version):
            if version not in started:
                started[version] = await stack.enter_async_context(sdk_of(version))
            return started[version]

        yield sdk


@pytest.fixture(params=["v6-sse", "v6-websocket", "v7-sse", "v7-websocket"])
def client(request):
    return request.param


@pytest.fixture
async def open_chat(sdks, magi, client):
    version, over = client.split("-")
    sdk, chats = await sdks(version), []

    async def open_chat(id=None, **options):
        chats.append(chat := Chat(sdk, id))
        given = {"id": chat.id, "url": magi.url, "over": over, "outputs": {"get_location": HERE}}
        await chat.call("open", given | options)
        return chat

    yield open_chat
    for chat in chats:
        await chat.call("close")
