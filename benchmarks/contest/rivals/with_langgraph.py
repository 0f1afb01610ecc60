"""LangGraph: three nodes side by side and a judge, with a SQLite checkpointer if given a file."""

import operator
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from functools import partial
from typing import Annotated, TypedDict
from uuid import uuid4

from langchain_anthropic import ChatAnthropic
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph

from benchmarks.contest.job import MAX_TOKENS, MODEL, PERSONAS, QUESTION, Decide, Show, majority


class State(TypedDict, total=False):
    question: str
    ballots: Annotated[list[str], operator.add]
    approved: bool


@asynccontextmanager
async def council(database: str | None = None) -> AsyncIterator[Decide]:
    model = ChatAnthropic(model=MODEL, max_tokens=MAX_TOKENS)

    async def vote(system: str, state: State) -> State:
        answer = await model.ainvoke([("system", system), ("user", state["question"])])
        return {"ballots": [answer.text]}

    async def judge(state: State) -> State:
        return {"approved": majority(state["ballots"])}

    async def decide(show: Show) -> bool:
        thread = {"configurable": {"thread_id": uuid4().hex}}
        modes = ["messages", "updates"]
        async for mode, part in graph.astream({"question": QUESTION}, thread, stream_mode=modes):
            if mode == "messages" and part[0].text:
                show(part[0].text)
        return bool(part["judge"]["approved"])

    builder = StateGraph(State).add_node("judge", judge)
    for name, system in PERSONAS.items():
        builder.add_node(name, partial(vote, system)).add_edge(START, name)
    builder.add_edge(list(PERSONAS), "judge")
    async with AsyncSqliteSaver.from_conn_string(database) if database else nullcontext() as saver:
        graph = builder.compile(checkpointer=saver)
        yield decide
