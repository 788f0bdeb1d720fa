"""A Whisper checkpoint in the Transformers layout, as an int8 CTranslate2 model."""

import json
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches NumPy the bfloat16 of some checkpoints)
import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray
from safetensors import safe_open

_TIMESTAMP_SECONDS = 0.02


def convert(source: Path, target: Path) -> None:
    config = _json(source / "config.json")
    if config.get("model_type") != "whisper":
        raise ValueError("config.json is missing or does not describe a Whisper model")
    weights = _Weights(source)
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _fill_encoder(spec.encoder, weights)
    _fill_decoder(spec.decoder, weights)

    vocabulary = _vocabulary(source, spec.get_vocabulary_size())
    spec.register_vocabulary(vocabulary)
    generation = config | _json(source / "generation_config.json")
    spec.config.suppress_ids = generation.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = generation.get("begin_suppress_tokens") or []
    spec.config.lang_ids = list(range(vocabulary.index("<|startoftranscript|>") + 1, vocabulary.index("<|translate|>")))
    layers = config["decoder_layers"]
    heads = config["decoder_attention_heads"]
    upper_heads = [[layer, head] for layer in range(layers // 2, layers) for head in range(heads)]
    spec.config.alignment_heads = generation.get("alignment_heads") or upper_heads

    spec.validate()
    spec.optimize("int8")
    spec.save(str(target))


class _Weights:
    """Tensors by name, from one file or its shards. Each is read when it is asked for."""

    def __init__(self, folder: Path) -> None:
        shards = _json(folder / "model.safetensors.index.json").get("weight_map", {}).values()
        names = ["model.safetensors"] if (folder / "model.safetensors").exists() else sorted(set(shards))
        if not names:
            raise ValueError("it holds no model.safetensors")
        self._places: dict[str, tuple[Any, str]] = {}
        for name in names:
            file: Any = safe_open(folder / Path(name).name, "numpy")
            self._places |= {key.removeprefix("model."): (file, key) for key in file.keys()}  # noqa: SIM118

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        if name not in self._places:
            raise ValueError(f"the checkpoint lacks {name}")
        file, key = self._places[name]
        return np.array(file.get_tensor(key), np.float32)


def _fill_encoder(encoder: Any, weights: _Weights) -> None:
    _fill_linear(encoder.conv1, weights, "encoder.conv1")
    _fill_linear(encoder.conv2, weights, "encoder.conv2")
    _fill_stack(encoder, weights, "encoder")


def _fill_decoder(decoder: Any, weights: _Weights) -> None:
    decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    decoder.projection.weight = weights[
        "proj_out.weight" if "proj_out.weight" in weights else "decoder.embed_tokens.weight"
    ]
    _fill_stack(decoder, weights, "decoder")
    for index, layer in enumerate(decoder.layer):
        name = f"decoder.layers.{index}.encoder_attn"
        _fill_norm(layer.attention.layer_norm, weights, f"{name}_layer_norm")
        _fill_linear(layer.attention.linear[0], weights, f"{name}.q_proj")
        _fill_linear(layer.attention.linear[1], weights, f"{name}.k_proj", f"{name}.v_proj")
        _fill_linear(layer.attention.linear[2], weights, f"{name}.out_proj")


def _fill_stack(stack: Any, weights: _Weights, side: str) -> None:
    """Fill in what the encoder and the decoder have in common."""
    stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
    _fill_norm(stack.layer_norm, weights, f"{side}.layer_norm")
    for index, layer in enumerate(stack.layer):
        name = f"{side}.layers.{index}"
        _fill_norm(layer.self_attention.layer_norm, weights, f"{name}.self_attn_layer_norm")
        _fill_linear(layer.self_attention.linear[0], weights, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        _fill_linear(layer.self_attention.linear[1], weights, f"{name}.self_attn.out_proj")
        _fill_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")
        _fill_linear(layer.ffn.linear_0, weights, f"{name}.fc1")
        _fill_linear(layer.ffn.linear_1, weights, f"{name}.fc2")


def _fill_linear(linear: Any, weights: _Weights, *names: str) -> None:
    """Several names are stacked into one layer. Whisper's key projections have no bias."""
    matrices = [weights[f"{name}.weight"] for name in names]
    linear.weight = np.concatenate(matrices)
    linear.bias = np.concatenate(
        [
            weights[f"{name}.bias"] if f"{name}.bias" in weights else np.zeros(len(matrix), np.float32)
            for name, matrix in zip(names, matrices, strict=True)
        ]
    )


def _fill_norm(norm: Any, weights: _Weights, name: str) -> None:
    norm.gamma = weights[f"{name}.weight"]
    norm.beta = weights[f"{name}.bias"]


def _vocabulary(source: Path, size: int) -> list[str]:
    """Return every token in the order of its id. Older tokenizers leave out the timestamps at the end."""
    if tokenizer := _json(source / "tokenizer.json"):
        ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    else:
        ids = _json(source / "vocab.json") | _json(source / "added_tokens.json")
    if "<|notimestamps|>" not in ids:
        raise ValueError("it holds neither tokenizer.json nor vocab.json with added_tokens.json")
    tokens = {number: token for token, number in ids.items()}
    first_timestamp = ids["<|notimestamps|>"] + 1
    return [tokens.get(number, f"<|{(number - first_timestamp) * _TIMESTAMP_SECONDS:.2f}|>") for number in range(size)]


def _json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.exists() else {}
