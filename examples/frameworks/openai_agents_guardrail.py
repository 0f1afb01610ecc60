"""An OpenAI Agents guardrail: a tool runs only if the council approves its exact arguments.

python openai_agents_guardrail.py "I ordered A-17 by mistake. Please cancel it."
"""

import asyncio
import json
import sys
from dataclasses import dataclass, field
from uuid import UUID, uuid4, uuid5

from agents import (
    Agent,
    RunConfig,
    Runner,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrailData,
    function_tool,
    set_default_openai_api,
    tool_input_guardrail,
)

import magi


@dataclass
class Ticket:
    request: str
    run_id: UUID = field(default_factory=uuid4)


@tool_input_guardrail
async def council(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
    ticket: Ticket = data.context.context
    call = {
        "the user's request": ticket.request,
        "tool": data.context.tool_name,
        "arguments": data.context.tool_arguments,
    }
    try:
        async with magi.Client() as client:
            case_id = await client.submit(
                "May the agent make this tool call?",
                context=call,
                council="tool-guard",
                metadata={"source": "openai-agents"},
                # A model that repeats a denied call gets the same ruling, and no second chance.
                case_id=uuid5(ticket.run_id, json.dumps(call)).hex,
            )
            result = await client.wait(case_id)
    except magi.MagiError as error:
        return ToolGuardrailFunctionOutput.reject_content(f"Not approved. {error.message}")
    if result.approved:
        return ToolGuardrailFunctionOutput.allow(output_info=case_id)
    why = result.final.summary if result.final else f"The case ended as {result.status}."
    return ToolGuardrailFunctionOutput.reject_content(f"Not approved. {why}", output_info=case_id)


@function_tool(tool_input_guardrails=[council])
def cancel_order(order: str) -> str:
    """Cancel an order. Cancelling it again changes nothing."""
    print(f"Cancelled order {order}")
    return "Cancelled."


async def main(request: str) -> None:
    set_default_openai_api("chat_completions")  # Which local model servers speak too.
    agent = Agent(
        name="Support", model="gpt-4.1", instructions="You look after orders.", tools=[cancel_order]
    )
    config = RunConfig(tracing_disabled=True)
    run = Runner.run_streamed(agent, request, context=Ticket(request), run_config=config)
    async for _ in run.stream_events():
        pass
    print(run.final_output)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
