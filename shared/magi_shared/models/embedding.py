"""Turning text into vectors of length 1, by a small local model or by a provider."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import httpx2
import numpy as np
from numpy.typing import NDArray

from magi_shared.contract.errors import Refusal
from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models import ollama
from magi_shared.models.endpoint import Endpoint

Vectors = NDArray[np.float32]

_LOCAL_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_FILES = "onnx/model.onnx", "tokenizer.json"
_WINDOW_TOKENS = 256
_TIMEOUT_S = 30


class Embedder(Protocol):
    name: str

    async def embed(self, texts: Sequence[str]) -> Vectors:
        """A row for each text. Any fault is a `Refusal`."""


def open_embedder(name: str) -> Embedder:
    """Nothing is loaded or called until there is a text."""
    provider, _, id = name.partition(":")
    if provider == "local":
        return _Local(id or _LOCAL_REPOSITORY)
    return _Hosted(Endpoint.find(ModelSpec.parse(name)))


def _of_length_one(rows: object) -> Vectors:
    vectors = np.array(rows, np.float32)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors /= np.maximum(lengths, 1e-12)
    return vectors


class _Hosted:
    """OpenAI's route, which Ollama serves too."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.name, self._endpoint = str(endpoint.spec), endpoint
        self._tls = httpx2.create_ssl_context()
        if endpoint.spec.provider == "ollama":
            self._url = f"{ollama.base_url(endpoint.url)}/v1/embeddings"
        else:
            self._url = f"{(endpoint.url or 'https://api.openai.com/v1').rstrip('/')}/embeddings"

    async def embed(self, texts: Sequence[str]) -> Vectors:
        endpoint = self._endpoint
        headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        body = {"model": endpoint.spec.id, "input": list(texts)}
        try:
            async with httpx2.AsyncClient(timeout=_TIMEOUT_S, verify=self._tls) as http:
                answer = await http.post(self._url, json=body, headers=headers)
            if answer.is_error:
                raise self._refusal(f"answered {answer.status_code}", answer.text)
            rows = {row["index"]: row["embedding"] for row in answer.json()["data"]}
            return _of_length_one([rows[place] for place in range(len(texts))])
        except (httpx2.HTTPError, httpx2.InvalidURL) as fault:
            raise self._refusal("cannot be reached", type(fault).__name__) from None
        except (ValueError, LookupError, TypeError):
            raise self._refusal("did not answer with embeddings") from None

    def _refusal(self, cause: str, said: str = "") -> Refusal:
        endpoint = self._endpoint
        advice = f"{cause}. Check {endpoint.url_source} and {endpoint.key_source}"
        return Refusal("unavailable", endpoint.failure("unavailable", advice, said).problem.message)


class _Local:
    """A sentence model in ONNX form, whose tokens' vectors are averaged."""

    def __init__(self, source: str) -> None:
        self.name, self._source = f"local:{source}", source
        self._model: _Onnx | None = None
        self._loading = asyncio.Lock()

    async def embed(self, texts: Sequence[str]) -> Vectors:
        async with self._loading:
            model = self._model = self._model or await asyncio.to_thread(self._load)
        return await asyncio.to_thread(lambda: _of_length_one([model.read(t) for t in texts]))

    def _load(self) -> "_Onnx":
        try:
            return _Onnx(self._source)
        except ImportError:
            message = (
                "Local embeddings need an extra. Install magi-council[precedents]. "
                "Or name a provider's model in MAGI_EMBEDDING_MODEL"
            )
        except Exception as fault:  # The hub, the tokenizer and the runtime each have their own.
            said = str(fault).partition("\n")[0][:200]
            message = f"{self.name} cannot be loaded. It needs {' and '.join(_FILES)} ({said})"
        raise Refusal("unavailable", message)


class _Onnx:
    def __init__(self, source: str) -> None:
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer

        weights, vocabulary = (_file(source, name) for name in _FILES)
        options = onnxruntime.SessionOptions()
        # More threads would spin while they wait, on processors that other services need.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(vocabulary)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_WINDOW_TOKENS)

    def read(self, text: str) -> Vectors:
        """A long text is read a window at a time, so that its end counts too."""
        first, states = self._tokenizer.encode(text), []
        for window in (first, *first.overflowing):
            given = {
                "input_ids": window.ids,
                "attention_mask": window.attention_mask,
                "token_type_ids": window.type_ids,
            }
            inputs = {name: np.array([given[name]], np.int64) for name in self._inputs}
            states.append(self._session.run(None, inputs)[0][0])
        mean: Vectors = np.concatenate(states).mean(axis=0)
        return mean


def _file(source: str, name: str) -> str:
    """From a folder, or else from the hub, which is not asked for what has been fetched before."""
    if Path(source).is_dir():
        return str(Path(source, name))
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(source, name)
    return cached if isinstance(cached, str) else hf_hub_download(source, name)
