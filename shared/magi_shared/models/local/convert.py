"""Turns SmolLM2-style safetensors into a Q8_0 GGUF file, with numpy alone."""

import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray

DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json")
WEIGHTS = "model.safetensors"

_ELEMENTS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}


def convertible(folder: Path) -> bool:
    """Whether the descriptions in `folder` are those of a chat model built like SmolLM2."""
    config, tokenizer, chat = _descriptions(folder)
    splitters = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    return (
        config.get("model_type") == "llama"
        and "rope_theta" in config
        and not config.get("rope_scaling")
        and [splitter["type"] for splitter in splitters] == ["Digits", "ByteLevel"]
        and isinstance(chat.get("chat_template"), str)
    )


def convert(folder: Path, target: Path, on_progress: Callable[[int, int], None]) -> None:
    config, tokenizer, chat = _descriptions(folder)
    writer = gguf.GGUFWriter(target, "llama")
    _add_architecture(writer, config)
    _add_tokenizer(writer, config, tokenizer)
    writer.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in _tensors(folder / WEIGHTS, on_progress):
        if name.endswith("q_proj.weight"):
            weights = _interleave(weights, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            weights = _interleave(weights, config["num_key_value_heads"])
        kind = gguf.GGMLQuantizationType["Q8_0" if weights.ndim == 2 else "F32"]
        new_name = names.get_name(name, try_suffixes=(".weight", ".bias")) or name
        writer.add_tensor(new_name, gguf.quantize(weights, kind), raw_dtype=kind)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _descriptions(folder: Path) -> list[dict[str, Any]]:
    return [json.loads((folder / name).read_bytes()) for name in DESCRIPTIONS]


def _add_architecture(writer: gguf.GGUFWriter, config: Mapping[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(
    writer: gguf.GGUFWriter, config: Mapping[str, Any], tokenizer: Mapping[str, Any]
) -> None:
    added = tokenizer["added_tokens"]
    tokens = {number: text for text, number in tokenizer["model"]["vocab"].items()}
    tokens |= {token["id"]: token["content"] for token in added}
    control = {token["id"] for token in added if token["special"]}
    numbers = range(config["vocab_size"])
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([tokens.get(n, f"[PAD{n}]") for n in numbers])
    writer.add_token_types(
        [gguf.TokenType["CONTROL" if n in control else "NORMAL"] for n in numbers]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _tensors(
    path: Path, on_progress: Callable[[int, int], None]
) -> Iterator[tuple[str, NDArray[np.float32]]]:
    done = 0
    with SafetensorsLocal(path) as tensors:
        total = sum(tensor.data_range.size for tensor in tensors.values())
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
