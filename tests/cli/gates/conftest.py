import pytest

from testbed.deployment import deployed
from testbed.scripted_model import default

TOOLS = '''
def look(where: str) -> str:
    """Look something up."""
    return f"nothing odd in {where}"


def pay(amount: int, memo: str = "") -> str:
    """Pay."""
    return f"paid {amount}"


async def inquire(use, question: str) -> str:
    """Ask the user."""
    return await use.ask_person(question)
'''
FILES = {
    "agents/terminal_tools.py": TOOLS,
    "agents/cashier.yaml": """
role: the cashier
role_description: You pay bills.
tools: ["terminal_tools:look", "terminal_tools:pay", "terminal_tools:inquire"]
policies: {pay: human}
""",
    "councils/five.yaml": """
description: Five seats.
seats: [melchior, melchior, balthasar, {agent: casper, weight: 2}, {agent: cashier, veto: true}]
""",
    "councils/careful.yaml": "{seats: [melchior, casper], on_split: human}",
}


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("office")
    for name, text in FILES.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    return {"agents": root / "agents", "councils": root / "councils"}


@pytest.fixture(scope="session")
async def furnished(folders):
    async with deployed(**folders) as magi:
        yield magi


@pytest.fixture
def deployment(furnished, monkeypatch):
    """A deployment with tools and councils, which commands find through MAGI_URL."""
    furnished.model.script = default
    furnished.model.calls.clear()
    monkeypatch.setenv("MAGI_URL", furnished.url)
    return furnished


@pytest.fixture
def alone(furnished, monkeypatch):
    """No server, and the scripted model for the services that a command starts."""
    furnished.model.script = default
    furnished.model.calls.clear()
    for name, value in furnished.model.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("MAGI_FSYNC", "false")
    monkeypatch.setattr("magi_shared.telemetry.configure_logs", lambda *_: None)
    return furnished.model
