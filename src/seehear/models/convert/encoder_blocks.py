"""The parts of a transformer encoder as int8 ONNX nodes, named as `transformers` names their weights."""

import numpy as np

from seehear.models.convert.onnx_graph import Checkpoint, OnnxGraph

MICROSOFT = "com.microsoft"
# GELU dips to -0.17. Dividing a quiet token by less than this would spend the 8 bits on that dip.
_LEAST_GELU_PEAK = 2.0


class EncoderBlocks:
    """A builder of nodes over values shaped `(1, tokens, width)`. Each method returns its output's name."""

    def __init__(self, graph: OnnxGraph, weights: Checkpoint, *, heads: int, epsilon: float) -> None:
        self.graph = graph
        self.weights = weights
        self._heads = heads
        self._epsilon = epsilon

    def look_up(self, ids: str, name: str) -> str:
        """Gather rows of an embedding table, which is stored in 8 bits with a scale for each row."""
        table = self.weights[f"{name}.weight"]
        scales = np.maximum(table.max(axis=1), -table.min(axis=1))[:, None] / 127 + 1e-12
        # In place, since the table of a multilingual model takes most of a gigabyte.
        table /= scales
        rows = self.graph.apply("Gather", np.rint(table, out=table).astype(np.int8), ids)
        as_float = self.graph.apply("Cast", rows, to=1)
        return self.graph.apply("Mul", as_float, self.graph.apply("Gather", scales, ids))

    def normalize(self, x: str, name: str) -> str:
        scale = self.weights[f"{name}.weight"]
        shift = self.weights[f"{name}.bias"]
        return self.graph.apply("LayerNormalization", x, scale, shift, epsilon=self._epsilon)

    def project(self, x: str, *names: str, after_gelu: bool = False) -> str:
        """Apply linear layers side by side in 8 bits, with a scale for each token.

        A few tokens are a thousand times louder than the rest, so one scale for all would silence the others.
        """
        graph = self.graph
        weight = np.concatenate([self.weights[f"{name}.weight"] for name in names])
        bias = np.concatenate([self.weights[f"{name}.bias"] for name in names])
        peaks = graph.apply("ReduceMax", x if after_gelu else graph.apply("Abs", x), axes=[-1])
        peaks = graph.apply("Max", peaks, _LEAST_GELU_PEAK if after_gelu else 1e-6)
        product = graph.apply_int8_linear(graph.apply("Mul", x, graph.apply("Reciprocal", peaks)), weight)
        return graph.apply("Add", graph.apply("Mul", product, peaks), bias)

    def project_exactly(self, x: str, name: str) -> str:
        """Apply a linear layer in floating point."""
        weight = self.weights[f"{name}.weight"]
        product = self.graph.apply("MatMul", x, weight.reshape(len(weight), -1).T)
        return self.graph.apply("Add", product, self.weights[f"{name}.bias"])

    def attend(self, x: str, projections: list[str], only_token: int | None = None) -> str:
        """Apply self-attention, given the query, key and value layers. `only_token` leaves the other queries out."""
        query, key, value = self.graph.apply_many("Split", 3, self.project(x, *projections), axis=-1)
        query = self.take_token(query, only_token)
        return self.graph.apply("MultiHeadAttention", query, key, value, num_heads=self._heads, domain=MICROSOFT)

    def take_token(self, x: str, token: int | None) -> str:
        """Keep one token, or all of them for None."""
        return x if token is None else self.graph.apply("Gather", x, [token], axis=1)
