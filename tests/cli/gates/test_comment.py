import re

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from magi_gateway.export.markdown import comment
from testbed.archive import claim, decided
from testbed.scripted_model import Reply

MARKS = [
    *"@#!&\\`*_[]()<>\n\r a1",
    *("@octocat", "@org/team", "&#64;octocat", "&commat;a", "#12", "GH-12", "a@b.test"),
    *("![a](http://x.test/a.png)", "<img src=x>", "</details>", "\n/merge\n", "\n```\n"),
]


@given(st.lists(st.sampled_from(MARKS), max_size=10).map("".join).filter(str.strip))
def test_a_model_cannot_mention_anyone_embed_anything_or_give_a_command(text):
    result = decided(claim("one", "Merge?"), reasoning=text).result
    written = comment(result.model_copy(update={"notice": text, "response": text}))
    page = MarkdownIt().render(written)

    ours = {"h3", "h4", "p", "strong", "blockquote", "br", "ul", "li", "details", "summary", "sub"}
    assert set(re.findall(r"</?(\w+)", page)) <= ours
    assert page.count("</details>") == 1
    # Forges look for these in the rendered text, and for quick actions in the source.
    assert not re.search(r"@\w|#\d|GH-\d", page)
    assert not re.search(r"^\s*/", written, re.M)


async def test_the_comment_is_all_that_is_printed_and_the_exit_code_stands(deployment, run):
    async def asked(*flags):
        ran = await run("ask", "Merge? [CASPER:reject]", "--format", "Markdown", *flags)
        return ran.code, ran.out.partition("\n")[0], ran.out

    assert (await asked())[:2] == (0, "### MAGI: approved")
    assert (await asked("--rule", "unanimous"))[:2] == (1, "### MAGI: rejected")
    code, heading, whole = await asked("--on-split", "human")
    assert (code, heading, "CASPER-3: reject" in whole) == (
        3,
        "### MAGI: waiting for a person",
        True,
    )
    deployment.model.script = lambda _: Reply(status=401)
    assert (await asked())[:2] == (4, "### MAGI: no decision")
