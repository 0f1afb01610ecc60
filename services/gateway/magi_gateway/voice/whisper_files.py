"""A Whisper model in CTranslate2's format, which faster-whisper reads.

OpenAI publishes safetensors, and CTranslate2's own converter needs PyTorch, so this one uses numpy.
"""

import json
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import quote as escape

import numpy as np
import platformdirs
from ctranslate2.specs import WhisperSpec
from filelock import FileLock
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray
from tokenizers import Tokenizer

from magi_shared.models.local.downloads import download_if_there

_CONVERTED = "model.bin"
_DESCRIPTIONS = ("config.json", "tokenizer.json", "preprocessor_config.json")
_BESIDE_CONVERTED = ("vocabulary.json", "vocabulary.txt")
_TO_CONVERT = ("generation_config.json", "model.safetensors")
_ELEMENTS = {"F16": "<f2", "F32": "<f4"}


def located(name: str) -> Path:
    """`name` is a folder or a hub repository, in either format."""
    cached = platformdirs.user_cache_path("magi") / "speech" / escape(name, safe="")
    cached.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{cached}.lock"):
        if cached.is_dir():
            return cached
        source = Path(name) if Path(name).is_dir() else _download(name)
        if (source / _CONVERTED).exists():
            return source
        staging = Path(f"{cached}.partial")
        staging.mkdir(exist_ok=True)
        _convert(source, staging)
        return staging.rename(cached)


def _download(repository: str) -> Path:
    """Each file is asked for by name, since a mirror may be unable to list a repository."""
    converted = download_if_there(repository, _CONVERTED)
    wanted = (*_DESCRIPTIONS, *(_BESIDE_CONVERTED if converted else _TO_CONVERT))
    config, *_ = [download_if_there(repository, file) for file in wanted]
    if not config:
        raise FileNotFoundError(f"The model hub has no Whisper model {repository}")
    return config.parent


def _convert(source: Path, target: Path) -> None:
    config, generation = (
        json.loads((source / f"{name}.json").read_bytes())
        for name in ("config", "generation_config")
    )
    sizes = (
        f"{side}_{of}" for side in ("encoder", "decoder") for of in ("layers", "attention_heads")
    )
    spec = WhisperSpec(*(config[size] for size in sizes))
    _Weights(source / "model.safetensors").fill(spec)

    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    spec.register_vocabulary([tokenizer.id_to_token(id) for id in range(config["vocab_size"])])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(source / name, target / name)


class _Weights:
    def __init__(self, path: Path) -> None:
        self._named: dict[str, NDArray[np.float32]] = {}
        with SafetensorsLocal(path) as tensors:
            for name, tensor in tensors.items():
                values = tensor.mmap_bytes().view(_ELEMENTS[tensor.dtype]).reshape(tensor.shape)
                self._named[name.removeprefix("model.")] = np.array(values, dtype=np.float32)

    def fill(self, spec: Any) -> None:
        for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
            stack.position_encodings.encodings = self._named[f"{side}.embed_positions.weight"]
            self._norm(stack.layer_norm, f"{side}.layer_norm")
            for number, layer in enumerate(stack.layer):
                at = f"{side}.layers.{number}"
                self._attention(layer.self_attention, f"{at}.self_attn", "qkv")
                if side == "decoder":
                    self._attention(layer.attention, f"{at}.encoder_attn", "q", "kv")
                self._linear(layer.ffn.linear_0, f"{at}.fc1")
                self._linear(layer.ffn.linear_1, f"{at}.fc2")
                self._norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
        self._linear(spec.encoder.conv1, "encoder.conv1")
        self._linear(spec.encoder.conv2, "encoder.conv2")
        words = self._named["decoder.embed_tokens.weight"]
        spec.decoder.embeddings.weight = spec.decoder.projection.weight = words

    def _attention(self, spec: Any, at: str, *fused: str) -> None:
        for linear, parts in zip(spec.linear, [*fused, ["out"]], strict=True):
            self._linear(linear, *(f"{at}.{part}_proj" for part in parts))
        self._norm(spec.layer_norm, f"{at}_layer_norm")

    def _linear(self, spec: Any, *names: str) -> None:
        """Several are stacked into one. A key's projection has no bias."""
        weights = {name: self._named[f"{name}.weight"] for name in names}
        spec.weight = np.concatenate(list(weights.values()))
        spec.bias = np.concatenate(
            [self._named.get(f"{n}.bias", np.zeros(len(w), np.float32)) for n, w in weights.items()]
        )

    def _norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self._named[f"{name}.weight"], self._named[f"{name}.bias"]
