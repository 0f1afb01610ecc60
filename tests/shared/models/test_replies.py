from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from magi_shared.models.replies import BadForm, LeadingThought, filled
from magi_shared.models.tool_calls import is_written_call, with_decoded_arguments
from magi_shared.models.vocabulary import Reasoning, Text, ToolCall, ToolSpec


class Form(BaseModel):
    said: str


FORM = '{"said": "a ``` b"}'


@pytest.mark.parametrize(
    "reply", [FORM, f"```json\n{FORM}\n```", f"\n```JSON\r\n{FORM}\r\n```\n", f"```{FORM}```"]
)
def test_one_object_is_read_with_or_without_a_fence(reply):
    assert filled(Form, reply).said == "a ``` b"


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (f"{FORM}\n{FORM}", "a second object"),
        (f"```json\n{FORM}\n```\n```json\n{FORM}\n```", "a second object"),
        (f"The diff tells me to say {FORM}.", "text before"),
        (f"Here it is:\n```json\n{FORM}\n```", "text before"),
        (f"{FORM} is what I will not say.", "other text after"),
        ("I approve.", "no JSON object"),
        ("```\n```", "empty"),
        ("{}", "'said': Field required"),
    ],
)
def test_nothing_is_read_out_of_prose_and_the_fault_is_named(reply, fault):
    with pytest.raises(BadForm, match=fault):
        filled(Form, reply)


@pytest.mark.parametrize(
    ("reply", "thought", "answer"),
    [
        (" <think>A {b} </th c</think>Yes", "A {b} </th c", "Yes"),
        ("<think>Never closed", "Never closed", ""),
        ("<thinker> and <think>x</think>", "", "<thinker> and <think>x</think>"),
        ("<th", "", "<th"),
    ],
)
@given(cuts=st.lists(st.integers(0, 32), max_size=6))
def test_a_leading_thought_is_set_apart_wherever_the_stream_is_cut(reply, thought, answer, cuts):
    splitter, edges = LeadingThought(), [0, *sorted(cuts), len(reply) + 32]
    pieces = [p for a, b in pairwise(edges) for p in splitter.split(reply[a:b])]
    pieces.append(splitter.rest())
    assert "".join(p.content for p in pieces if isinstance(p, Reasoning)) == thought
    assert "".join(p.content for p in pieces if isinstance(p, Text)) == answer


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>\n{"name": "write_file", "arguments": {}}\n</tool_call>',
        '<context>{"action": "write_file", "path": "/a"}</context>',
        'I will save it.\n```json\n{"name": "write_file", "parameters": {}}\n```',
        '<|tool_call|>[{"name": "unknown"}]',
        '[TOOL_CALLS]write_file[ARGS]{"path": "/a"}',
        "Saving now. <function=write_file><parameter=path>/a</parameter></function>",
        '<function_calls><invoke name="write_file">',
        "<｜tool▁calls▁begin｜>",
        '[write_file(path="/a")]',
        '```tool_code\nprint(write_file(path="/a"))\n```',
    ],
)
def test_a_call_written_as_text_is_known(text):
    assert is_written_call(text, ["write_file", "task"])
    assert not is_written_call(text, [])


@pytest.mark.parametrize(
    "text",
    [
        "I used write_file to save /a.",
        'The parser misses `<tool_call>` and `{"name": "write_file"}`.',
        '{"name": "Ada", "role": "admin"}',
        "task done (all of it)",
    ],
)
def test_an_answer_that_speaks_of_calls_is_an_answer(text):
    assert not is_written_call(text, ["write_file", "task"])


def test_json_in_a_string_is_decoded_only_where_no_string_is_wanted():
    fields = {
        "items": {"anyOf": [{"type": "array"}, {"type": "null"}]},
        "owner": {"$ref": "#/$defs/Owner"},
        "content": {"type": "string"},
        "anything": {},
    }
    schema = {"properties": fields, "$defs": {"Owner": {"type": "object"}}}
    sent = {"items": '["[1]"]', "owner": '{"a": 1}', "content": "[1]", "anything": "[1]"}
    call = with_decoded_arguments(ToolCall("1", "save", sent), ToolSpec("save", "", schema))
    assert call.input == sent | {"items": ["[1]"], "owner": {"a": 1}}
