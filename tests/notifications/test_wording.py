"""Whatever users and models write stays text, and fits."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from magi_judge.notifications import plain_text, slack_blocks, wording
from magi_judge.notifications.apprise_channels import AppriseChannel
from magi_judge.notifications.standing import Open, Settled
from magi_shared.contract.notices import Notice
from magi_shared.contract.pending import Pending
from magi_shared.contract.result import Vote
from tests.notifications.slack_stand_in import Message, check, nodes

URL = "https://magi.example.com/#/cases/a-case_1"
MARKUP = "<!channel> <@U1> @everyone [x](http://evil.example) &lt; ``` \u202e\x1b\r\u2028=?utf-8?q?"

texts = st.builds(
    lambda text, times: f"{text}{MARKUP}" * times, st.text(max_size=20), st.sampled_from([1, 90])
)


def notice(text="Ship it?", votes=(), **pending):
    fields = {"id": "a-1", "kind": "split", "case_id": "a", "owner": "ann", "summary": text}
    return Notice(
        pending=Pending(**fields | pending, url=URL),
        url=URL,
        council="deploy",
        question=text,
        context=text,
        metadata={"key": text},
        votes=votes or [vote(text)] * 9,
    )


def vote(reasoning, **more):
    return Vote(
        agent_name="A", verdict="reject", reasoning=reasoning, confidence=1, model="", **more
    )


def call(text):
    return notice(text, kind="approval", agent="CASHIER", tool="refund", input={text: text})


@settings(max_examples=20)
@given(texts, st.sampled_from([notice, call]), st.booleans())
def test_in_slack_no_text_is_read_as_markup_and_all_of_it_fits(text, make, settled):
    message = slack_blocks.message(make(text), Settled(text, text) if settled else Open())
    check(message["blocks"])
    assert "<" not in message["text"]
    assert "mrkdwn" not in {node.get("type") for node in nodes(message["blocks"])}
    assert not set("\u202e\x1b\r") & set(Message(message).words)
    assert len(Message(message).words) < 12_000


@settings(max_examples=20)
@given(texts, st.sampled_from([notice, call]))
def test_in_a_mail_others_words_are_quoted_and_elsewhere_they_are_inert(text, make):
    mail, short = (write(make(text), again=False) for write in (plain_text.mail, plain_text.short))
    assert (len(mail.title.splitlines()), "=?" in mail.title) == (1, False)
    assert all(line.startswith("> ") for line in mail.body.splitlines() if "evil" in line)
    link, *rest = short.body.splitlines()
    assert (link, len(rest)) == (URL, 2)
    assert not set("@<>[]&`") & set(short.title + "".join(rest))


def test_a_call_is_exact_with_what_is_invisible_spelt_out():
    arguments = {"to": "ann\u200b\u202e", "note": "a\nb  支払い"}
    shown = wording.passages(notice(kind="approval", tool="pay", input=arguments))[0].text
    assert json.loads(shown.removeprefix("pay ")) == arguments
    assert "ann\\u200b\\u202e" in shown


def test_a_question_that_is_cut_says_so_and_cannot_be_approved():
    whole, cut = (
        Message(slack_blocks.message(notice("x" * length), Open()))
        for length in (wording.MOST_CHARS, wording.MOST_CHARS + 1)
    )
    assert ("Approve" in whole.buttons, "Approve" in cut.buttons) == (True, False)
    assert f"{'x' * wording.MOST_CHARS} … [cut" in cut.words


def test_of_many_options_those_that_got_a_vote_have_a_button():
    options = [f"{number:03}".ljust(80, "x") for number in range(200)]
    votes = [vote("Because", choice=options[number]) for number in (150, 3)]
    message = Message(slack_blocks.message(notice(votes=votes, options=options), Open()))
    check(message["blocks"])
    *buttons, _ = message.buttons.values()
    assert [json.loads(each["value"])["choice"] for each in buttons] == [options[3], options[150]]


async def test_a_channel_that_takes_markdown_gets_the_link_unbroken(receiver):
    hook = await receiver()
    channel = AppriseChannel(f"{hook.url.replace('http', 'json')}?format=markdown", "It")
    await channel.tell(notice(), "", again=False)
    channel.close()
    assert json.loads(hook.posts[0].body)["message"].startswith(f"{URL}\n")
