"""A BERT sentence model's safetensors as an int8 CTranslate2 encoder, without PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import common_spec, transformer_spec
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Weights = dict[str, NDArray[Any]]


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        raise ValueError("only BERT encoders with GELU are supported")
    weights = {name.removeprefix("bert."): value for name, value in load_file(source / "model.safetensors").items()}

    spec = transformer_spec.TransformerEncoderModelSpec(_encoder(config, weights))
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json")).compile()
    # The embedding table may be longer than the tokenizer's vocabulary.
    tokens = [tokenizer.id_to_token(index) or f"<unused{index}>" for index in range(spec.get_vocabulary_size())]
    spec.register_vocabulary(tokens)
    spec.config.unk_token = "<unk>" if "<unk>" in tokens else "[UNK]"
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


def _encoder(config: dict[str, Any], weights: Weights) -> Any:
    encoder = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    # Every token is of the first type, so that type's vector can be added once, here.
    first_type = weights["embeddings.token_type_embeddings.weight"][0]
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"] + first_type
    _set_norm(encoder.layernorm_embedding, weights, "embeddings.LayerNorm")
    for index, layer in enumerate(encoder.layer):
        prefix = f"encoder.layer.{index}"
        attention = layer.self_attention
        projections = [f"{prefix}.attention.self.{name}" for name in ("query", "key", "value")]
        _set_linear(attention.linear[0], weights, *projections)
        _set_linear(attention.linear[1], weights, f"{prefix}.attention.output.dense")
        _set_norm(attention.layer_norm, weights, f"{prefix}.attention.output.LayerNorm")
        _set_linear(layer.ffn.linear_0, weights, f"{prefix}.intermediate.dense")
        _set_linear(layer.ffn.linear_1, weights, f"{prefix}.output.dense")
        _set_norm(layer.ffn.layer_norm, weights, f"{prefix}.output.LayerNorm")
    return encoder


def _set_linear(spec: Any, weights: Weights, *names: str) -> None:
    spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
    spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])


def _set_norm(spec: Any, weights: Weights, name: str) -> None:
    spec.gamma = weights[f"{name}.weight"]
    spec.beta = weights[f"{name}.bias"]
