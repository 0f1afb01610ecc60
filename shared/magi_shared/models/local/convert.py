"""Turns a chat model's safetensors into a GGUF file, with numpy alone."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray

_INDEX, _TEMPLATE = "model.safetensors.index.json", "chat_template.jinja"
DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json", _INDEX, _TEMPLATE)
"""The small files that say what a model is. No model has them all."""

_ELEMENTS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}


@dataclass(frozen=True)
class Family:
    architecture: gguf.MODEL_ARCH
    splitter: str
    """llama.cpp's name for the way in which text is cut up before it is tokenised."""
    quantisation: str


SMOLLM2 = Family(gguf.MODEL_ARCH.LLAMA, "smollm", "Q8_0")
# By the model's type and its tokenizer's steps. On a processor, Q4_0 is the fastest to read with.
_FAMILIES = {
    ("llama", "Digits", "ByteLevel"): SMOLLM2,
    ("smollm3", "Split", "ByteLevel"): Family(gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe", "Q4_0"),
    ("granite", "ByteLevel"): Family(gguf.MODEL_ARCH.GRANITE, "refact", "Q4_0"),
}


def family_of(folder: Path) -> Family | None:
    """By the descriptions in `folder`. None if it is no chat model that can be converted."""
    config = _read(folder / "config.json")
    splitter = _read(folder / "tokenizer.json").get("pre_tokenizer") or {}
    steps = (step.get("type") for step in splitter.get("pretokenizers", [splitter]))
    if "rope_theta" not in config or config.get("rope_scaling") or not _chat_template(folder):
        return None
    return _FAMILIES.get((config.get("model_type", ""), *steps))


def weight_files(folder: Path) -> list[str]:
    shards = _read(folder / _INDEX).get("weight_map", {}).values()
    return sorted({Path(shard).name for shard in shards}) or ["model.safetensors"]


def convert(folder: Path, target: Path, on_progress: Callable[[int, int], None]) -> None:
    config, family = _read(folder / "config.json"), family_of(folder)
    assert family
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[family.architecture])
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{family.quantisation}"])
    _add_architecture(writer, config)
    writer.add_tokenizer_pre(family.splitter)
    _add_tokenizer(writer, config, _read(folder / "tokenizer.json"))
    writer.add_chat_template(_chat_template(folder))

    names = gguf.get_tensor_name_map(family.architecture, config["num_hidden_layers"])
    for name, weights in _tensors([folder / file for file in weight_files(folder)], on_progress):
        if name.endswith("q_proj.weight"):
            weights = _interleave(weights, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            weights = _interleave(weights, config["num_key_value_heads"])
        # The embeddings choose each word, and suffer most from rounding.
        precision = family.quantisation if ".layers." in name else "Q8_0"
        kind = gguf.GGMLQuantizationType[precision if weights.ndim == 2 else "F32"]
        new_name = names.get_name(name, try_suffixes=(".weight", ".bias")) or name
        writer.add_tensor(new_name, gguf.quantize(weights, kind), raw_dtype=kind)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _read(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def _chat_template(folder: Path) -> str:
    if (folder / _TEMPLATE).exists():
        return (folder / _TEMPLATE).read_text("utf-8")
    template = _read(folder / "tokenizer_config.json").get("chat_template")
    return template if isinstance(template, str) else ""


def _add_architecture(writer: gguf.GGUFWriter, config: Mapping[str, Any]) -> None:
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _add_tokenizer(
    writer: gguf.GGUFWriter, config: Mapping[str, Any], tokenizer: Mapping[str, Any]
) -> None:
    added = tokenizer["added_tokens"]
    tokens = {number: text for text, number in tokenizer["model"]["vocab"].items()}
    tokens |= {token["id"]: token["content"] for token in added}
    kinds = {token["id"]: "CONTROL" if token["special"] else "USER_DEFINED" for token in added}
    numbers = range(config["vocab_size"])
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list([tokens.get(n, f"[PAD{n}]") for n in numbers])
    writer.add_token_types([gguf.TokenType[kinds.get(n, "NORMAL")] for n in numbers])
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _tensors(
    paths: Sequence[Path], on_progress: Callable[[int, int], None]
) -> Iterator[tuple[str, NDArray[np.float32]]]:
    tensors = {
        name: each for path in paths for name, each in SafetensorsLocal(path).tensors.items()
    }
    done, total = 0, sum(tensor.data_range.size for tensor in tensors.values())
    for name, tensor in tensors.items():
        values = tensor.mmap_bytes().view(_ELEMENTS[tensor.dtype]).reshape(tensor.shape)
        if tensor.dtype == "BF16":  # Unknown to numpy, but just the upper half of a float32.
            values = (values.astype(np.uint32) << 16).view(np.float32)
        yield name, np.asarray(values, dtype=np.float32)
        done += tensor.data_range.size
        on_progress(done, total)


def _interleave(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """llama.cpp rotates neighbouring pairs of a head's rows, where transformers pairs halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
