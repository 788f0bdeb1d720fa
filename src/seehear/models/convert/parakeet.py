"""A Parakeet TDT checkpoint in the Transformers layout, as three int8 ONNX models and a list of tokens."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from seehear.models.convert.onnx_graph import Checkpoint, OnnxGraph

_BATCH_NORM_EPSILON = 1e-5
# A frame is 80 ms, so the encoder takes clips of up to 40 s.
_MAX_FRAMES = 512
_CHANNELS_AT_ONCE = 16
_END = np.iinfo(np.int64).max


def convert(source: Path, target: Path) -> None:
    """Write `encoder.onnx`, `predictor.onnx`, `joint.onnx` and `tokens.json` into `target`."""
    config = json.loads((source / "config.json").read_bytes())
    if config.get("model_type") != "parakeet_tdt":
        raise ValueError("config.json does not describe a Parakeet TDT model")
    weights = Checkpoint(source / "model.safetensors")
    _EncoderWriter(OnnxGraph(target / "encoder.onnx"), weights, config["encoder_config"]).write()
    _write_predictor(OnnxGraph(target / "predictor.onnx"), weights, config["num_decoder_layers"])
    _write_joint(OnnxGraph(target / "joint.onnx"), weights, config["blank_token_id"])
    ids = json.loads((source / "tokenizer.json").read_bytes())["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)[: config["blank_token_id"]]
    (target / "tokens.json").write_text(json.dumps(tokens), encoding="utf-8")


class _EncoderWriter:
    """A FastConformer for one clip: from `mels` (hops, bands) to `frames` (hops / 8, joint size)."""

    def __init__(self, graph: OnnxGraph, weights: Checkpoint, config: dict[str, int]) -> None:
        self._graph = graph
        self._apply = graph.apply
        self._weights = weights
        self._config = config
        self._size = config["hidden_size"]
        self._heads = config["num_attention_heads"]
        self._head_size = self._size // self._heads

    def write(self) -> None:
        x = self._subsample(self._graph.add_input("mels", np.float32, ["hops", self._config["num_mel_bins"]]))
        for layer in (f"encoder.layers.{number}" for number in range(self._config["num_hidden_layers"])):
            x = self._apply("Add", x, self._feed_forward(x, layer, 1))
            x = self._apply("Add", x, self._attend(x, layer))
            x = self._apply("Add", x, self._convolve(x, layer))
            x = self._apply("Add", x, self._feed_forward(x, layer, 2))
            x = self._normalize(x, f"{layer}.norm_out")
        self._graph.save({"frames": self._project_exactly(x, "encoder_projector")})

    def _subsample(self, mels: str) -> str:
        def convolve(x: str, number: int, part: slice = slice(None), *, stride: int = 1, group: int = 1) -> str:
            name = f"encoder.subsampling.layers.{number}"
            kernel, bias = (self._weights[f"{name}.{kind}"][part] for kind in ("weight", "bias"))
            pads = [kernel.shape[-1] // 2] * 4
            return self._apply("Conv", x, kernel, bias, group=group, strides=[stride] * 2, pads=pads)

        channels = self._config["subsampling_conv_channels"]
        x = self._apply("Unsqueeze", mels, [0, 1])
        step = min(channels, _CHANNELS_AT_ONCE)
        parts = [slice(first, first + step) for first in range(0, channels, step)]
        # Each halving treats each channel alone. With all channels at once, a clip would need 100 MB.
        for number, stride in ((0, 2), (3, 1)):
            wide = (self._apply("Relu", convolve(x, number, part, stride=stride)) for part in parts)
            halves = [
                convolve(one, number + 2, part, stride=2, group=step) for one, part in zip(wide, parts, strict=True)
            ]
            x = self._apply("Concat", *halves, axis=1)
        x = self._apply("Relu", convolve(x, 6))
        x = self._apply("Transpose", x, perm=[0, 2, 1, 3])
        x = self._apply("Reshape", x, [-1, channels * self._config["num_mel_bins"] // 8])
        return self._project_exactly(x, "encoder.subsampling.linear")

    def _project_distances(self, name: str, count: str) -> str:
        """Return the keys of the distances from `count - 1` down to `-count`, cut from a table that is made here."""
        distances = np.arange(_MAX_FRAMES - 1, -_MAX_FRAMES - 1, -1)
        angles = distances[:, None] / 10000.0 ** (np.arange(0, self._size, 2) / self._size)
        waves = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(-1, self._size).astype(np.float32)
        table = (self._read(name) @ waves.T).reshape(self._heads, self._head_size, -1).astype(np.float16)
        first = self._apply("Sub", [_MAX_FRAMES], count)
        last = self._apply("Add", [_MAX_FRAMES], count)
        return self._apply("Cast", self._apply("Slice", table, first, last, [2]), to=TensorProto.FLOAT)

    def _feed_forward(self, x: str, layer: str, number: int) -> str:
        name = f"{layer}.feed_forward{number}"
        x = self._project(self._normalize(x, f"{layer}.norm_feed_forward{number}"), f"{name}.linear1")
        return self._project(self._silu(x), f"{name}.linear2", gain=0.5)

    def _attend(self, x: str, layer: str) -> str:
        name = f"{layer}.self_attn"
        scale = self._head_size**-0.5

        def split_heads(source: str, order: list[int]) -> str:
            shaped = self._apply("Reshape", source, [-1, self._heads, self._head_size])
            return self._apply("Transpose", shaped, perm=order)

        x = self._normalize(x, f"{layer}.norm_self_att")
        queries = split_heads(self._project(x, f"{name}.q_proj", gain=scale), [1, 0, 2])
        keys = split_heads(self._project(x, f"{name}.k_proj"), [1, 2, 0])
        values = split_heads(self._project(x, f"{name}.v_proj"), [1, 0, 2])
        # With one count for all layers, all their distances would be cut at the start, and held.
        count = self._apply("Shape", x, end=1)
        distances = self._project_distances(f"{name}.relative_k_proj", count)
        by_content, by_distance = (
            self._apply("MatMul", self._apply("Add", queries, self._weights[f"{name}.{bias}"][:, None] * scale), other)
            for bias, other in (("bias_u", keys), ("bias_v", distances))
        )
        shares = self._apply("Softmax", self._apply("Add", by_content, self._shift(by_distance, count)), axis=-1)
        mixed = self._apply("Transpose", self._apply("MatMul", shares, values), perm=[1, 0, 2])
        return self._project(self._apply("Reshape", mixed, [-1, self._size]), f"{name}.o_proj")

    def _shift(self, scores: str, count: str) -> str:
        """Turn scores by distance into scores by key. Rows cut one shorter each start one place earlier."""
        flat = self._apply("Reshape", scores, [self._heads, -1])
        flat = self._apply("Slice", flat, self._apply("Sub", count, [1]), [-1], [1])
        rows = self._apply("Reshape", flat, self._apply("Concat", [self._heads], count, [-1], axis=0))
        return self._apply("Slice", rows, [0], count, [2])

    def _convolve(self, x: str, layer: str) -> str:
        name = f"{layer}.conv"
        x = self._normalize(x, f"{layer}.norm_conv")
        signal, gate = (
            self._graph.apply_int8_linear(x, half) for half in np.split(self._read(f"{name}.pointwise_conv1"), 2)
        )
        x = self._apply("Mul", signal, self._apply("Sigmoid", gate))
        # The batch norm is folded into the kernel.
        variance = self._weights[f"{name}.norm.running_var"]
        gain = self._weights[f"{name}.norm.weight"] / np.sqrt(variance + _BATCH_NORM_EPSILON)
        bias = self._weights[f"{name}.norm.bias"] - self._weights[f"{name}.norm.running_mean"] * gain
        kernel = (self._weights[f"{name}.depthwise_conv.weight"] * gain[:, None, None])[:, :, None]
        reach = kernel.shape[-1] // 2
        # ONNX Runtime has fast depthwise kernels only in two dimensions, and takes channels last at no cost.
        x = self._apply("Transpose", self._apply("Reshape", x, [1, 1, -1, self._size]), perm=[0, 3, 1, 2])
        x = self._apply("Conv", x, kernel, bias, group=self._size, pads=[0, reach, 0, reach])
        x = self._apply("Reshape", self._apply("Transpose", x, perm=[0, 2, 3, 1]), [-1, self._size])
        return self._project(self._silu(x), f"{name}.pointwise_conv2")

    def _silu(self, x: str) -> str:
        return self._apply("Mul", x, self._apply("Sigmoid", x))

    def _normalize(self, x: str, name: str) -> str:
        return self._apply("LayerNormalization", x, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _project(self, x: str, name: str, gain: float = 1.0) -> str:
        return self._graph.apply_int8_linear(x, self._read(name) * np.float32(gain))

    def _project_exactly(self, x: str, name: str) -> str:
        return self._apply("Gemm", x, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"], transB=1)

    def _read(self, name: str) -> NDArray[np.float32]:
        weight = self._weights[f"{name}.weight"]
        return weight.reshape(weight.shape[:2])


def _write_predictor(graph: OnnxGraph, weights: Checkpoint, layers: int) -> None:
    """Write one step of the LSTM: from `tokens` and their `state` to the `context` and the `next_state`."""
    table = weights["decoder.embedding.weight"]
    x = graph.apply("Gather", table, graph.add_input("tokens", np.int64, ["batch"]))
    state = graph.add_input("state", np.float32, ["batch", 2 * layers * table.shape[1]])
    parts = graph.apply_many("Split", 2 * layers, state, axis=1)
    for layer in range(layers):
        hidden, cell = parts[2 * layer : 2 * layer + 2]
        sums = [
            graph.apply_int8_linear(
                source, weights[f"decoder.lstm.weight_{kind}_l{layer}"], weights[f"decoder.lstm.bias_{kind}_l{layer}"]
            )
            for kind, source in (("ih", x), ("hh", hidden))
        ]
        admit, keep, candidate, emit = graph.apply_many("Split", 4, graph.apply("Add", *sums), axis=1)
        kept = graph.apply("Mul", graph.apply("Sigmoid", keep), cell)
        added = graph.apply("Mul", graph.apply("Sigmoid", admit), graph.apply("Tanh", candidate))
        cell = graph.apply("Add", kept, added)
        x = graph.apply("Mul", graph.apply("Sigmoid", emit), graph.apply("Tanh", cell))
        parts[2 * layer : 2 * layer + 2] = x, cell
    name = "decoder.decoder_projector"
    context = graph.apply_int8_linear(x, weights[f"{name}.weight"], weights[f"{name}.bias"])
    graph.save({"context": context, "next_state": graph.apply("Concat", *parts, axis=1)})


def _write_joint(graph: OnnxGraph, weights: Checkpoint, blank: int) -> None:
    """Write the step from a frame plus a context to log probabilities of `tokens`, the blank last, and `durations`."""
    weight = weights["joint.head.weight"]
    x = graph.apply("Relu", graph.add_input("sum", np.float32, ["batch", weight.shape[1]]))
    scores = graph.apply_int8_linear(x, weight, weights["joint.head.bias"])
    tokens = graph.apply("Slice", scores, [0], [blank + 1], [1])
    durations = graph.apply("Slice", scores, [blank + 1], [_END], [1])
    graph.save({"tokens": graph.apply("LogSoftmax", tokens), "durations": graph.apply("LogSoftmax", durations)})
