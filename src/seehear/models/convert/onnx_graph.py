"""Writing an ONNX model a tensor at a time, so that converting a large checkpoint takes little memory."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike, NDArray
from onnx import helper, numpy_helper

# ONNX Runtime maps a weights file into memory, which needs aligned offsets.
_ALIGNMENT = 64
_INLINE_BYTES = 1024
MICROSOFT = "com.microsoft"
_DTYPES = {"F32": "<f4", "F16": "<f2", "I64": "<i8"}
# GELU dips to -0.17. Dividing a quiet token by less than this would spend the 8 bits on that dip.
_LEAST_GELU_PEAK = 2.0


class Checkpoint:
    """A safetensors file. The library's reader maps it, and every page that was read would count as memory in use."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            header_bytes = int.from_bytes(file.read(8), "little")
            self._entries: dict[str, Any] = json.loads(file.read(header_bytes))
        self._origin = 8 + header_bytes

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        if name not in self._entries:
            raise ValueError(f"the checkpoint lacks {name}")
        entry = self._entries[name]
        count = int(np.prod(entry["shape"]))
        values = np.fromfile(self._path, _DTYPES[entry["dtype"]], count, offset=self._origin + entry["data_offsets"][0])
        return values.reshape(entry["shape"]).astype(np.float32, copy=False)


class OnnxGraph:
    """A graph under construction. Large constants go straight to `NAME.data`, beside the `NAME.onnx` at `path`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._weights = path.with_suffix(".data")
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []

    def add_input(self, name: str, dtype: DTypeLike, shape: Sequence[int | str]) -> str:
        """Declare an input and return its name. A string in `shape` is a length that varies."""
        self._inputs.append(
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)
        )
        return name

    def add_constant(self, value: ArrayLike) -> str:
        """Store a tensor and return its name. Python's floats become float32 and its integers int64."""
        array = np.asarray(value)
        if array.dtype == np.float64:
            array = array.astype(np.float32)
        name = f"constant{len(self._constants)}"
        if array.nbytes <= _INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        with self._weights.open("ab") as file:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            place = {"location": self._weights.name, "offset": file.tell(), "length": array.nbytes}
            file.write(array.tobytes())
        self._constants.append(
            onnx.TensorProto(
                name=name,
                dims=array.shape,
                data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
                data_location=onnx.TensorProto.EXTERNAL,
                external_data=[onnx.StringStringEntryProto(key=key, value=str(part)) for key, part in place.items()],
            )
        )
        return name

    def apply(self, operator: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        """Add a node and return the name of its output. An input that is not a name becomes a constant."""
        return self.apply_many(operator, 1, *inputs, **attributes)[0]

    def apply_many(self, operator: str, count: int, *inputs: str | ArrayLike, **attributes: Any) -> list[str]:
        """Add a node with `count` outputs, and return their names."""
        names = [value if isinstance(value, str) else self.add_constant(value) for value in inputs]
        outputs = [f"node{len(self._nodes)}_{index}" for index in range(count)]
        self._nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs

    def apply_int8_linear(self, x: str, weight: NDArray[np.float32], bias: NDArray[np.float32] | None = None) -> str:
        """Multiply by a `(outputs, inputs)` matrix in 8 bits, with one scale for all of `x`. It is the fastest way."""
        # With the full 8 bits, the sums of processors without VNNI would saturate.
        scale = np.abs(weight).max(axis=1) / 63 + 1e-12
        quantized = np.rint(weight / scale[:, None]).astype(np.int8).T
        inputs = [x, quantized, scale] if bias is None else [x, quantized, scale, "", bias]
        return self.apply("DynamicQuantizeMatMul", *inputs, domain=MICROSOFT)

    def save(self, outputs: Mapping[str, str]) -> None:
        """Write the model. `outputs` maps the names that callers ask for to float32 values of the graph."""
        self._nodes += [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        declared = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, self._path.stem, self._inputs, declared, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
        self._path.write_bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())


class EncoderBlocks:
    """The parts of a transformer encoder as int8 nodes, over values shaped `(1, tokens, width)`.

    Weights have the names that `transformers` gives them. Each method returns its output's name.
    """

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
