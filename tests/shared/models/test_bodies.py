import json
from dataclasses import replace

import pytest
from pydantic import TypeAdapter

from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models import claude_request, openai_request
from magi_shared.models.bodies import encode
from magi_shared.models.thinking import for_claude
from magi_shared.models.vocabulary import Call, Message

MODEL = "claude-sonnet-5-6"
HISTORY = [Message(role, f'"{n}" 承認') for n, role in enumerate(["user", "assistant"] * 5)]


def claude(call):
    return claude_request.request(ModelSpec("anthropic", MODEL), call, for_claude(MODEL, call))


def openai(call):
    return openai_request.request("gpt-5", call)


@pytest.mark.parametrize("body_of", [claude, openai])
def test_what_earlier_calls_sent_leaves_no_trace_in_a_later_one(body_of):
    for length in range(1, len(HISTORY), 2):
        call = Call("Judge", tuple(HISTORY[:length]), material="A diff", cache=True)
        unused = replace(call, messages=tuple(map(replace, call.messages)))
        assert json.loads(encode(body_of(call))) == body_of(unused)


def test_a_message_is_stored_the_same_once_it_has_been_sent():
    message, store = Message("user", "Ship it?"), TypeAdapter(Message).dump_json
    before = store(message)
    claude(Call("", (message,)))
    assert store(message) == before
