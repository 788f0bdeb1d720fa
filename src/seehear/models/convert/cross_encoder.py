"""A BERT cross-encoder as an int8 ONNX model, without PyTorch.

`reranker.onnx` takes the `ids` and `types` of one question joined to one passage, and gives their `relevance`.
"""

import json
import shutil
from pathlib import Path

import numpy as np

from seehear.models.convert.onnx_graph import MICROSOFT, Checkpoint, EncoderBlocks, OnnxGraph


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    graph = OnnxGraph(target / "reranker.onnx")
    weights = Checkpoint(source / "model.safetensors")
    blocks = EncoderBlocks(graph, weights, heads=config["num_attention_heads"], epsilon=config["layer_norm_eps"])
    x = _embed(blocks)
    layers = config["num_hidden_layers"]
    for layer in range(layers):
        # Only the first token is read.
        x = _encode(blocks, x, f"bert.encoder.layer.{layer}", only_token=0 if layer == layers - 1 else None)
    pooled = graph.apply("Tanh", blocks.project_exactly(x, "bert.pooler.dense"))
    graph.save({"relevance": blocks.project_exactly(pooled, "classifier")})
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


def _embed(blocks: EncoderBlocks) -> str:
    graph = blocks.graph
    weights = blocks.weights
    ids = graph.add_input("ids", np.int64, [1, "tokens"])
    types = graph.add_input("types", np.int64, [1, "tokens"])
    length = graph.apply("Shape", ids, start=1)
    positions = graph.apply("Slice", weights["bert.embeddings.position_embeddings.weight"], [0], length)
    segments = graph.apply("Gather", weights["bert.embeddings.token_type_embeddings.weight"], types)
    summed = graph.apply("Sum", blocks.look_up(ids, "bert.embeddings.word_embeddings"), positions, segments)
    return blocks.normalize(summed, "bert.embeddings.LayerNorm")


def _encode(blocks: EncoderBlocks, x: str, layer: str, only_token: int | None) -> str:
    graph = blocks.graph
    attended = blocks.attend(x, [f"{layer}.attention.self.{name}" for name in ("query", "key", "value")], only_token)
    x = graph.apply(
        "Add", blocks.take_token(x, only_token), blocks.project(attended, f"{layer}.attention.output.dense")
    )
    x = blocks.normalize(x, f"{layer}.attention.output.LayerNorm")
    hidden = graph.apply("Gelu", blocks.project(x, f"{layer}.intermediate.dense"), domain=MICROSOFT)
    x = graph.apply("Add", x, blocks.project(hidden, f"{layer}.output.dense", after_gelu=True))
    return blocks.normalize(x, f"{layer}.output.LayerNorm")
