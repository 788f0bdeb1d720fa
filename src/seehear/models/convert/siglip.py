"""SigLIP 2's two towers as int8 ONNX models, without PyTorch.

`pictures.onnx` takes the `pixels` of one RGB picture, and `texts.onnx` the `ids` of one padded text. Each gives an
`embedding` that is not yet of unit length.
"""

import shutil
from pathlib import Path

import numpy as np

from seehear.models.convert.onnx_graph import MICROSOFT, Checkpoint, EncoderBlocks, OnnxGraph

_LAYERS = 12
_HEADS = 12
_WIDTH = 768
_PATCH = 16
_PATCHES_A_SIDE = 14
_TOKENS = 64
_EPSILON = 1e-6


def convert(source: Path, target: Path) -> None:
    weights = Checkpoint(source / "model.safetensors")
    for name, build in (("pictures", _build_picture_tower), ("texts", _build_text_tower)):
        graph = OnnxGraph(target / f"{name}.onnx")
        graph.save({"embedding": build(EncoderBlocks(graph, weights, heads=_HEADS, epsilon=_EPSILON))})
    shutil.copyfile(source / "tokenizer.model", target / "tokenizer.model")


def _build_picture_tower(blocks: EncoderBlocks) -> str:
    graph = blocks.graph
    side = _PATCH * _PATCHES_A_SIDE
    pixels = graph.apply("Cast", graph.add_input("pixels", np.uint8, [side, side, 3]), to=1)
    pixels = graph.apply("Sub", graph.apply("Div", pixels, 127.5), 1.0)
    grid = graph.apply("Reshape", pixels, [_PATCHES_A_SIDE, _PATCH, _PATCHES_A_SIDE, _PATCH, 3])
    patches = graph.apply("Reshape", graph.apply("Transpose", grid, perm=[0, 2, 4, 1, 3]), [1, -1, 3 * _PATCH**2])
    x = blocks.project_exactly(patches, "vision_model.embeddings.patch_embedding")
    x = graph.apply("Add", x, blocks.weights["vision_model.embeddings.position_embedding.weight"])
    for layer in range(_LAYERS):
        x = _encode(blocks, x, f"vision_model.encoder.layers.{layer}")
    x = _pool(blocks, blocks.normalize(x, "vision_model.post_layernorm"), "vision_model.head")
    return _feed_forward(blocks, x, "vision_model.head.layernorm", "vision_model.head.mlp")


def _build_text_tower(blocks: EncoderBlocks) -> str:
    graph = blocks.graph
    x = blocks.look_up(graph.add_input("ids", np.int64, [1, _TOKENS]), "text_model.embeddings.token_embedding")
    x = graph.apply("Add", x, blocks.weights["text_model.embeddings.position_embedding.weight"])
    for layer in range(_LAYERS):
        # Only the last token is read, padding or not.
        only_token = _TOKENS - 1 if layer == _LAYERS - 1 else None
        x = _encode(blocks, x, f"text_model.encoder.layers.{layer}", only_token)
    return blocks.project_exactly(blocks.normalize(x, "text_model.final_layer_norm"), "text_model.head")


def _encode(blocks: EncoderBlocks, x: str, layer: str, only_token: int | None = None) -> str:
    projections = [f"{layer}.self_attn.{name}_proj" for name in "qkv"]
    attended = blocks.attend(blocks.normalize(x, f"{layer}.layer_norm1"), projections, only_token)
    attended = blocks.project(attended, f"{layer}.self_attn.out_proj")
    x = blocks.graph.apply("Add", blocks.take_token(x, only_token), attended)
    return _feed_forward(blocks, x, f"{layer}.layer_norm2", f"{layer}.mlp")


def _feed_forward(blocks: EncoderBlocks, x: str, norm: str, mlp: str) -> str:
    hidden = blocks.graph.apply("FastGelu", blocks.project(blocks.normalize(x, norm), f"{mlp}.fc1"), domain=MICROSOFT)
    return blocks.graph.apply("Add", x, blocks.project(hidden, f"{mlp}.fc2", after_gelu=True))


def _pool(blocks: EncoderBlocks, x: str, head: str) -> str:
    """Apply the attention of one learnt query to all patches.

    The query is fixed, so it is folded into the keys' weights, and values are projected after they are averaged.
    """
    graph = blocks.graph
    weights = blocks.weights
    size = _WIDTH // _HEADS
    to_query, to_key, to_value = weights[f"{head}.attention.in_proj_weight"].reshape(3, _HEADS, size, _WIDTH)
    query_bias, _, value_bias = weights[f"{head}.attention.in_proj_bias"].reshape(3, _HEADS, size)
    query = to_query @ weights[f"{head}.probe"].ravel() + query_bias
    scores = graph.apply("MatMul", x, np.einsum("hs,hsw->wh", query, to_key) / np.sqrt(size))
    shares = graph.apply("Transpose", graph.apply("Softmax", scores, axis=1), perm=[0, 2, 1])
    averages = graph.apply("Reshape", graph.apply("MatMul", shares, x), [_HEADS, 1, _WIDTH])
    values = graph.apply("Reshape", graph.apply("MatMul", averages, to_value.transpose(0, 2, 1)), [1, 1, _WIDTH])
    return blocks.project_exactly(graph.apply("Add", values, value_bias.ravel()), f"{head}.attention.out_proj")
