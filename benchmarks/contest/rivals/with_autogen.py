"""AutoGen's AgentChat. An agent keeps its history, so each case has new ones on one client."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.messages import ModelClientStreamingChunkEvent
from autogen_ext.models.anthropic import AnthropicChatCompletionClient

from benchmarks.contest.job import MAX_TOKENS, PERSONAS, QUESTION, Decide, Show, majority

MODEL = "claude-haiku-4-5"
"""AutoGen always sends `temperature`, which later models refuse. The script answers the same."""
_ABLE = dict.fromkeys(("vision", "function_calling", "json_output", "structured_output"), True)


@asynccontextmanager
async def council() -> AsyncIterator[Decide]:
    about = _ABLE | {"family": "unknown"}
    client = AnthropicChatCompletionClient(model=MODEL, max_tokens=MAX_TOKENS, model_info=about)

    async def vote(name: str, show: Show) -> str:
        agent = AssistantAgent(
            name, client, system_message=PERSONAS[name], model_client_stream=True
        )
        async for message in agent.run_stream(task=QUESTION):
            if isinstance(message, ModelClientStreamingChunkEvent):
                show(message.content)
        return str(message.messages[-1].content)

    async def decide(show: Show) -> bool:
        return majority(await asyncio.gather(*(vote(name, show) for name in PERSONAS)))

    yield decide
    await client.close()
