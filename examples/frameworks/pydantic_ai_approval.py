"""A pydantic-ai tool approval: the council answers for each tool that requires approval.

python pydantic_ai_approval.py "I ordered A-17 by mistake. Please cancel it."
"""

import asyncio
import json
import sys
from hashlib import sha256

from pydantic_ai import (
    Agent,
    AgentRunResultEvent,
    DeferredToolRequests,
    DeferredToolResults,
    RunContext,
    ToolApproved,
    ToolDenied,
)
from pydantic_ai.capabilities import HandleDeferredToolCalls

import magi


async def council(run: RunContext[None], requests: DeferredToolRequests) -> DeferredToolResults:
    approvals = {}
    for call in requests.approvals:
        # What the tool will really get, which can differ from what the model wrote.
        arguments = requests.validated_args[call.tool_call_id]
        approvals[call.tool_call_id] = await approval(run, call.tool_name, arguments)
    return requests.build_results(approvals=approvals)


async def approval(
    run: RunContext[None], tool: str, arguments: object
) -> ToolApproved | ToolDenied:
    call = {"the user's request": str(run.prompt), "tool": tool, "arguments": arguments}
    try:
        async with magi.Client() as client:
            case_id = await client.submit(
                "May the agent make this tool call?",
                context=call,
                council="tool-guard",
                metadata={"source": "pydantic-ai"},
                # A model that repeats a denied call gets the same ruling, and no second chance.
                case_id=sha256(json.dumps([run.run_id, call]).encode()).hexdigest(),
            )
            result = await client.wait(case_id)
    except magi.MagiError as error:
        return ToolDenied(f"Not approved. {error.message}")
    if result.approved:
        return ToolApproved()
    why = result.final.summary if result.final else f"The case ended as {result.status}."
    return ToolDenied(f"Not approved. {why}")


agent = Agent(
    "openai-chat:gpt-4.1",
    instructions="You look after orders.",
    capabilities=[HandleDeferredToolCalls(handler=council)],
)


@agent.tool_plain(requires_approval=True)
def cancel_order(order: str) -> str:
    """Cancel an order. Cancelling it again changes nothing."""
    print(f"Cancelled order {order}")
    return "Cancelled."


async def main(request: str) -> None:
    async with agent.run_stream_events(request) as events:
        async for event in events:
            if isinstance(event, AgentRunResultEvent):
                print(event.result.output)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
