"""A LangGraph node that pauses the graph while its case waits for a person.

python langgraph_pause.py v2.4 "Drop the orders_old table. Last night's backup was restored."

It exits with 0 once deployed, 1 if not approved, and 3 while paused. Run it again to go on.
"""

import json
import sys
from hashlib import sha256
from typing import NotRequired, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import interrupt

import magi


class Release(TypedDict):
    plan: str
    approved: NotRequired[bool]
    summary: NotRequired[str]


def council(state: Release, config: RunnableConfig) -> Release:
    # LangGraph runs a node again from its first line, so the id must lead to the same case.
    asked = json.dumps([config["configurable"]["thread_id"], state["plan"]])
    while True:
        result = magi.BlockingClient().ask(
            "Should we deploy this release?",
            context=state["plan"],
            on_split="human",
            metadata={"source": "langgraph"},
            case_id=sha256(asked.encode()).hexdigest(),
        )
        if not result.waiting:
            summary = result.final.summary if result.final else f"It ended as {result.status}."
            return {**state, "approved": result.approved, "summary": summary}
        # The value that resumes the graph is ignored: only MAGI can say how the person ruled.
        interrupt({"case_id": result.case_id, "url": result.waiting.url})


def deploy(state: Release) -> None:
    print("Deploying")


builder = StateGraph(Release)
builder.add_node(council)
builder.add_node(deploy)
builder.add_edge(START, "council")
builder.add_conditional_edges("council", lambda state: "deploy" if state["approved"] else END)


def main(name: str, plan: str) -> int:
    # A changed plan is a new thread, so it cannot ride on the old plan's approval.
    thread: RunnableConfig = {"configurable": {"thread_id": json.dumps([name, plan])}}
    with SqliteSaver.from_conn_string("releases.db") as checkpoints:
        graph = builder.compile(checkpoints)
        begun = graph.get_state(thread).values
        state = graph.invoke(None if begun else Release(plan=plan), thread)
    if pauses := state.get("__interrupt__"):
        print("Case {case_id} waits for a person at {url}".format(**pauses[0].value))
        return 3
    print(state["summary"])
    return 0 if state["approved"] else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
