from dataclasses import replace
from io import BytesIO

import pytest
from aiohttp import web
from pydantic import TypeAdapter
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from magi_shared.models.material import fenced
from magi_shared.models.vocabulary import Attachment, Message, ToolResult, ToolSpec
from testbed.scripted_model import Reply, ScriptedModel
from testbed.scripted_model.trial import BEDROCK, CLAUDE, OLLAMA, OPENAI, QUESTION, try_call

LLAMA = "openai:llama-3.3"
PNG = Attachment("plot.png", "image/png", b"\x89PNG\r\n\x1a\n\xff\x00")
DIFF = fenced("context", "+ a line\n" * 4000)


def pdf(drawing=b"BT /F1 9 Tf (Net 30 days) Tj ET", password=None):
    def named(**fields):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in fields.items()})

    writer, file = PdfWriter(), BytesIO()
    page, content = writer.add_blank_page(99, 99), ContentStream(None, writer)
    font = named(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    page.update(named(Resources=named(Font=named(F1=font))))
    content.set_data(drawing)
    page.replace_contents(content)
    if password:
        writer.encrypt(password)
    writer.write(file)
    return Attachment("terms.pdf", "application/pdf", file.getvalue())


def asking(*attachments):
    return replace(QUESTION, messages=(Message("user", "Ship it?", attachments=attachments),))


def serving(*capabilities):
    async def show(_):
        return web.json_response({"capabilities": ["completion", *capabilities]})

    server = ScriptedModel()
    server.app.router.add_post("/api/show", show)
    return server


@pytest.mark.parametrize("name", [CLAUDE, OPENAI])
async def test_material_opens_the_first_message_and_stays_out_of_the_system_prompt(name):
    turns = (Message("user", "Ship?"), Message("assistant", "No."), Message("user", "Why?"))
    async with ScriptedModel() as server:
        await try_call(server.url, name, replace(QUESTION, messages=turns, material=DIFF))
    (seen,) = server.calls
    assert seen.messages[0][1].startswith(DIFF)
    assert (seen.system, seen.prompt) == (QUESTION.system, "Why?")


async def test_material_is_paid_for_once_and_then_at_the_price_of_a_cache_read():
    async with ScriptedModel(lambda _: Reply("No.")) as server:
        first, second = [
            await try_call(server.url, CLAUDE, replace(QUESTION, messages=(asked,), material=DIFF))
            for asked in (Message("user", "Ship it?"), Message("user", "They disagree. Ship it?"))
        ]
        plain = await try_call(server.url, CLAUDE, replace(QUESTION, system=DIFF))
    assert first.usage.cost_usd / plain.usage.cost_usd == pytest.approx(1.25, abs=0.01)
    assert second.usage.cost_usd / plain.usage.cost_usd < 0.1
    assert second.usage.input_tokens > 9000


async def test_each_step_of_a_loop_reads_the_last_from_the_cache_however_many_calls_it_made():
    call = replace(QUESTION, tools=(ToolSpec("read", "", {}),), cache=True, material=DIFF)
    async with ScriptedModel(lambda _: Reply(calls=[("read", {})] * 15)) as server:
        for _ in range(4):
            said = (await try_call(server.url, CLAUDE, call)).message
            results = Message(
                "user", "", results=tuple(ToolResult(c.id, "So.") for c in said.calls)
            )
            call = replace(call, messages=(*call.messages, said, results))
    written = [seen.cache_read + seen.cache_write for seen in server.calls]
    assert [seen.cache_read for seen in server.calls] == [0, *written[:-1]]
    assert written == sorted(set(written))


@pytest.mark.parametrize("name", [CLAUDE, BEDROCK, OPENAI])
async def test_text_images_and_pdf_reach_a_model_that_reads_them(name):
    notes = Attachment("notes.yaml", "application/octet-stream", "\ufeffé: 承認".encode())
    misnamed = Attachment("photo.png", "image/png", b"\xff\xd8\xff\xe0")
    async with ScriptedModel() as server:
        await try_call(server.url, name, asking(notes, PNG, misnamed, terms := pdf()))
    (seen,) = server.calls
    kinds = ["image/png", "image/jpeg", "application/pdf"]
    assert seen.files == list(zip(kinds, [PNG.data, misnamed.data, terms.data], strict=True))
    assert seen.prompt.startswith(fenced("context", "The attached file 'notes.yaml':\n\né: 承認"))
    assert seen.prompt.endswith("Ship it?")


@pytest.mark.parametrize("name", [LLAMA, OLLAMA])
async def test_other_models_get_a_pdf_s_text(name):
    async with serving("vision") as server:
        await try_call(server.url, name, asking(pdf(), PNG))
    assert "Net 30 days" in server.calls[0].prompt
    assert server.calls[0].files == [("image/png", PNG.data)]


SCAN = b"BT /F1 9 Tf (Page 1) Tj ET BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI "


@pytest.mark.parametrize(
    ("name", "attachment", "cause"),
    [
        (OLLAMA, PNG, "vision"),
        (LLAMA, pdf(SCAN), "pictures"),
        (LLAMA, pdf(b""), "no text"),
        (LLAMA, pdf(password="secret"), "password"),
        (LLAMA, replace(pdf(), data=b"%PDF-1.7 and no more"), "damaged"),
        (CLAUDE, replace(PNG, data=b""), "empty"),
        (CLAUDE, Attachment("a.docx", "application/zip", b"PK\3\4\0\0"), "Save it as one"),
        (CLAUDE, Attachment("a.txt", "text/plain", "café".encode("cp1252")), "UTF-8"),
    ],
)
async def test_a_model_is_not_asked_about_what_it_cannot_read(name, attachment, cause):
    async with serving() as server:
        trial = await try_call(server.url, name, asking(attachment))
    assert (trial.code, server.call_count) == ("unsupported_attachment", 0)
    assert attachment.name in str(trial.failure)
    assert cause in str(trial.failure)


@pytest.mark.parametrize(
    ("name", "status", "said"),
    [
        (LLAMA, 500, "image input is not supported"),
        (LLAMA, 400, "llama-3.3 is not a multimodal model"),
        (CLAUDE, 400, "messages.0.content.1.image.source.base64: image exceeds 5 MB maximum"),
    ],
)
async def test_a_server_that_refuses_a_file_is_understood(name, status, said):
    async with ScriptedModel(lambda _: Reply(status=status, error_message=said)) as server:
        assert (await try_call(server.url, name, asking(PNG))).code == "unsupported_attachment"
        assert (await try_call(server.url, name)).code != "unsupported_attachment"


def test_an_attachment_survives_a_checkpoint():
    stored, message = TypeAdapter(Message), asking(PNG).messages[0]
    assert stored.validate_json(stored.dump_json(message)) == message
