"""YAMNet from TFLite to ONNX. Its int8 weights and their scales are kept as they are."""

from pathlib import Path
from typing import Any

import numpy as np
import tflite
from numpy.typing import DTypeLike, NDArray
from tflite import BuiltinOperator

from seehear.models.convert.onnx_graph import OnnxGraph


class _Tflite:
    """The layers and tensors of a TFLite file. A tensor is known by its number."""

    def __init__(self, path: Path) -> None:
        self._model = tflite.Model.GetRootAs(path.read_bytes())
        self._graph = self._model.Subgraphs(0)

    def find_layers(self, *operators: int) -> list[list[int]]:
        """Return the tensors of each layer that is one of `operators`: its inputs, and then its output."""
        return [
            [*layer.InputsAsNumpy().tolist(), layer.Outputs(0)]
            for layer in map(self._graph.Operators, range(self._graph.OperatorsLength()))
            if self._model.OperatorCodes(layer.OpcodeIndex()).BuiltinCode() in operators
        ]

    def read_shape(self, tensor: int) -> list[int]:
        return list(self._graph.Tensors(tensor).ShapeAsNumpy().tolist())

    def read_values(self, tensor: int, dtype: DTypeLike) -> NDArray[Any]:
        content = self._model.Buffers(self._graph.Tensors(tensor).Buffer()).DataAsNumpy()
        return np.frombuffer(content, dtype).reshape(self.read_shape(tensor))

    def read_scales(self, tensor: int) -> NDArray[np.float32]:
        return np.asarray(self._graph.Tensors(tensor).Quantization().ScaleAsNumpy(), np.float32).squeeze()

    def read_quantization(self, tensor: int) -> tuple[NDArray[np.float32], np.uint8]:
        """Return an activation's scale and zero point. ONNX Runtime is fastest on unsigned ones."""
        return self.read_scales(tensor), np.uint8(self._graph.Tensors(tensor).Quantization().ZeroPoint(0) + 128)


def convert(source: Path, target: Path) -> None:
    """Write the same model with signed and with unsigned weights. It scores the magnitude spectra of windows."""
    model = _Tflite(source)
    _write(OnnxGraph(target / "signed.onnx"), model, np.int8(0))
    _write(OnnxGraph(target / "unsigned.onnx"), model, np.uint8(128))


def _write(graph: OnnxGraph, model: _Tflite, zero: np.int8 | np.uint8) -> None:
    (spectra, mel_filters, mel_floor, _), classifier = model.find_layers(BuiltinOperator.FULLY_CONNECTED)
    convolutions = model.find_layers(BuiltinOperator.CONV_2D, BuiltinOperator.DEPTHWISE_CONV_2D)
    ((logits, scores),) = model.find_layers(BuiltinOperator.LOGISTIC)

    x = graph.add_input("spectra", np.float32, ["windows", *model.read_shape(spectra)])
    x = graph.apply("MatMul", x, model.read_values(mel_filters, "<f4").T)
    x = graph.apply("Log", graph.apply("Add", x, model.read_values(mel_floor, "<f4")))
    x = graph.apply("Unsqueeze", x, [1])
    x = graph.apply("QuantizeLinear", x, *model.read_quantization(convolutions[0][0]))
    for layer in convolutions:
        x = _convolve(graph, model, x, layer, zero)
    x = graph.apply("DequantizeLinear", x, *model.read_quantization(convolutions[-1][-1]))
    x = graph.apply("QuantizeLinear", graph.apply("GlobalAveragePool", x), *model.read_quantization(classifier[0]))
    x = _convolve(graph, model, x, classifier, zero)
    x = graph.apply("DequantizeLinear", x, *model.read_quantization(logits))
    x = graph.apply("Sigmoid", graph.apply("Flatten", x))
    x = graph.apply("QuantizeLinear", x, *model.read_quantization(scores))
    graph.save({"scores": graph.apply("DequantizeLinear", x, *model.read_quantization(scores))})


def _convolve(graph: OnnxGraph, model: _Tflite, x: str, layer: list[int], zero: np.int8 | np.uint8) -> str:
    """Add a convolution, or a dense layer as one. Its ReLU needs no node, since the output's range starts at zero."""
    before, weight, bias, after = layer
    kernels = model.read_values(weight, np.int8)
    # TFLite puts the channels last, and stores a depthwise layer as one kernel.
    is_depthwise = len(kernels) == 1
    if kernels.ndim == 2:
        kernels = kernels[:, :, None, None]
    else:
        kernels = kernels.transpose((3, 0, 1, 2) if is_depthwise else (0, 3, 1, 2))
    if is_depthwise:
        # These sums never saturate, and signed weights are faster.
        zero = np.int8(0)
    return graph.apply(
        "QLinearConv",
        *(x, *model.read_quantization(before)),
        *((kernels + zero).astype(zero.dtype), model.read_scales(weight), zero),
        *model.read_quantization(after),
        model.read_values(bias, "<i4"),
        auto_pad="SAME_UPPER",
        group=len(kernels) if is_depthwise else 1,
        strides=[max(model.read_shape(before)[1] // model.read_shape(after)[1], 1)] * 2,
    )
