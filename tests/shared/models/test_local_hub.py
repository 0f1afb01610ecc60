import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants, hf_api

from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models.local.hub import NoModel, choose, locate
from magi_shared.models.local.model import LocalModel

pytestmark = pytest.mark.xdist_group("local")

WEIGHTS = b"GGUF" * 1000
REPOSITORIES = {
    "acme/chat-GGUF": ["chat-Q8_0.gguf", "chat-Q4_K_M.gguf"],
    "acme/raw": ["model.bin"],
    "acme/chat": ["model.safetensors"],
}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        repository, _, file = self.path[1:].partition("/resolve/main/")
        there = file in REPOSITORIES.get(repository, ())
        self.begin(200 if there else 404, len(WEIGHTS) * there)

    def do_GET(self):
        if self.path.startswith("/api/"):
            files = REPOSITORIES.get("/".join(self.path.split("/")[3:5]), [])
            listing = {"id": "acme", "siblings": [{"rfilename": file} for file in files]}
            body = json.dumps(listing).encode()
            self.begin(200 if files and self.server.lists else 404, len(body))
            self.wfile.write(body)
        else:
            self.server.downloads.append(self.path)
            self.begin(200, len(WEIGHTS))
            if self.server.stalls:
                self.wfile.write(WEIGHTS[:100])
                self.rfile.read()  # Until the client has gone.
            else:
                self.wfile.write(WEIGHTS)

    def begin(self, status, length):
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.send_header("ETag", '"weights"')
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.downloads, server.stalls, server.lists = [], False, True
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.setenv("HF_TOKEN", "dummy")
        # The engine's process reads the variable. This one read it when it imported the library.
        monkeypatch.setenv("HF_ENDPOINT", url)
        monkeypatch.setattr(hf_api.api, "endpoint", url)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def find(name):
    return locate(name, lambda *step: None)


def go_offline(hub):
    hub.shutdown()
    hub.server_close()


def test_two_at_once_download_once_and_then_need_no_hub(hub):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(find, ["acme/chat-GGUF"] * 2)
    go_offline(hub)
    assert first == second == find("acme/chat-GGUF")
    assert first.read_bytes() == WEIGHTS
    assert hub.downloads == ["/acme/chat-GGUF/resolve/main/chat-Q4_K_M.gguf"]


async def test_a_stalled_download_can_be_left_and_leaves_no_half_model(hub):
    hub.stalls, begun = True, asyncio.Event()

    def on_progress(label, done, total):
        if (label, total) == ("Downloading acme/chat-GGUF", len(WEIGHTS)):
            begun.set()

    model = LocalModel(ModelSpec("local", "acme/chat-GGUF"), on_progress=on_progress)
    preparing = asyncio.create_task(model.prepare())
    await begun.wait()
    preparing.cancel()
    await model.aclose()

    hub.stalls = False
    assert find("acme/chat-GGUF").read_bytes() == WEIGHTS


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("acme/misspelt", "answered 404 for acme/misspelt"),
        ("acme/raw", "Name a GGUF edition"),
        ("acme/chat-GGUF/chat-Q2.gguf", "has no file 'chat-Q2.gguf'"),
        ("missing.gguf", "there is no file"),
        ("../up", "write local:FILE.gguf"),
    ],
)
def test_a_name_that_leads_nowhere_says_why(hub, name, cause):
    with pytest.raises(NoModel, match=cause):
        find(name)


def test_the_publisher_s_gguf_edition_is_preferred(hub):
    assert find("acme/chat").name == "chat-Q4_K_M.gguf"


def test_a_named_file_comes_from_a_mirror_that_lists_nothing(hub):
    hub.lists = False
    assert find("acme/chat-GGUF/chat-Q8_0.gguf").read_bytes() == WEIGHTS


def test_a_first_run_without_the_hub_says_so(hub):
    go_offline(hub)
    with pytest.raises(NoModel, match="Go online for the first run"):
        find("acme/chat-GGUF")


def test_every_part_of_a_split_model_is_chosen_and_no_projector():
    parts = ["big-Q4_K_M-00001-of-00002.gguf", "big-Q4_K_M-00002-of-00002.gguf"]
    files = ["README.md", "mmproj-Q4_K_M.gguf", "big-F16.gguf", *parts]
    assert choose(files) == choose(files, parts[0]) == parts
    assert choose(files, "big-F16.gguf") == ["big-F16.gguf"]
