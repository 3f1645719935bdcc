# /// script
# dependencies = ["gguf", "ml_dtypes", "numpy", "safetensors"]
# ///
"""Write SmolLM3's weights as a GGUF file, since Ollama cannot import this architecture itself.

Usage: convert.py WEIGHTS_FOLDER OUT.gguf
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 (teaches NumPy the weights' bfloat16)
import numpy as np
from safetensors import safe_open

ARCHITECTURE = gguf.MODEL_ARCH.SMOLLM3


def add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def add_tokenizer(writer: gguf.GGUFWriter, weights: Path, config: dict[str, Any]) -> None:
    tokenizer = json.loads((weights / "tokenizer.json").read_text(encoding="utf-8"))
    by_id = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        # Control tokens are never printed, and Ollama must see <tool_call> to parse a call.
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        by_id[added["id"]] = (added["content"], kind)
    tokens = [by_id[number] for number in range(config["vocab_size"])]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smaug-bpe")
    writer.add_token_list([text for text, _ in tokens])
    writer.add_token_types([kind for _, kind in tokens])
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def interleave_halves(matrix: np.ndarray, heads: int) -> np.ndarray:
    """Reorder each head's rows: transformers pairs rows half a head apart, and GGUF pairs neighbours."""
    return matrix.reshape(heads, 2, -1, matrix.shape[1]).swapaxes(1, 2).reshape(matrix.shape)


def add_tensors(writer: gguf.GGUFWriter, weights: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(ARCHITECTURE, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for shard in sorted(weights.glob("*.safetensors")):
        with safe_open(shard, "numpy") as tensors:
            for name in tensors.offset_keys():
                tensor = tensors.get_tensor(name)
                if heads := rotated.get(name.split(".")[-2]):
                    tensor = interleave_halves(tensor, heads)
                gguf_name = names.get_name(name, try_suffixes=(".weight",))
                if tensor.ndim == 1:
                    writer.add_tensor(gguf_name, tensor.astype(np.float32))
                else:
                    writer.add_tensor(
                        gguf_name, tensor.view(np.uint8), raw_dtype=gguf.GGMLQuantizationType.BF16
                    )


def convert(weights: Path, out: Path) -> None:
    config = json.loads((weights / "config.json").read_text(encoding="utf-8"))
    writer = gguf.GGUFWriter(out, gguf.MODEL_ARCH_NAMES[ARCHITECTURE])
    add_shape(writer, config)
    add_tokenizer(writer, weights, config)
    add_tensors(writer, weights, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
