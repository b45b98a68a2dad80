"""An ONNX graph in double precision, from "spectra" (batch x channels) to "values"."""

from __future__ import annotations

import json
from typing import Any

import numpy as np

from ... import _core
from ..._optional import require
from ...preprocessing import Kind
from ..model import Calibration
from .plan import Operation, Plan

_EPSILON = float(np.finfo(float).eps)


class _Graph:
    def __init__(self) -> None:
        self.onnx = require("onnx", "Exporting to ONNX")
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node, and return the name of its output. Inputs are names, or else constants."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(self.onnx.helper.make_node(operator, names, [output], **attributes))
        return output

    def sum(self, x: str, keep: bool = True) -> str:
        return self("ReduceSum", x, np.array([-1], dtype=np.int64), keepdims=int(keep))

    def divide(self, x: str, divisor: str, original: str, rounding: float) -> str:
        """Return NaN where the divisor is rounding, relative to the original spectrum's length."""
        length = self("Sqrt", self.sum(self("Mul", original, original)))
        defined = self("Greater", self("Abs", divisor), self("Mul", length, rounding * _EPSILON))
        return self("Div", x, self("Where", defined, divisor, np.nan))

    def _constant(self, value: Any) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(self.onnx.numpy_helper.from_array(np.asarray(value), name))
        return name


def onnx_bytes(calibration: Calibration, plan: Plan) -> bytes:
    g, x = _Graph(), "spectra"
    for operation in plan.operations:
        x = _apply(g, operation, x)
    centred = g("Sub", g("Gather", x, plan.used.astype(np.int64), axis=1), plan.center)
    g("Add", g("MatMul", centred, plan.coefficients.T), plan.offset)
    g.nodes[-1].output[0] = "values"

    helper = g.onnx.helper
    ends = [
        [helper.make_tensor_value_info(name, g.onnx.TensorProto.DOUBLE, ["batch", size])]
        for name, size in (("spectra", calibration.n_channels), ("values", len(plan.offset)))
    ]
    model = helper.make_model(
        helper.make_graph(g.nodes, "calibration", *ends, g.constants),
        opset_imports=[helper.make_opsetid("", 13)],
        ir_version=7,
        producer_name="latentfit",
        producer_version=_core.version,
    )
    axis = None if calibration.axis is None else calibration.axis.tolist()
    facts = {"responses": calibration.response_names, "units": calibration.units, "axis": axis}
    helper.set_model_props(model, {key: json.dumps(value) for key, value in facts.items()})
    return bytes(model.SerializeToString())


def _apply(g: _Graph, operation: Operation, x: str) -> str:
    kind, size, _, values, columns = operation
    original = x
    if columns is not None:
        return g.sum(g("Mul", g("Gather", x, columns.astype(np.int64), axis=1), values), keep=False)
    if kind == Kind.ABSORBANCE:
        return g("Mul", g("Log", g("Div", x, values)), -1 / np.log(10))
    if kind == Kind.SNV:
        # Less the first channel, a flat spectrum is exactly 0, and so gives NaN.
        x = g("Sub", x, g("Gather", x, np.zeros(1, dtype=np.int64), axis=1))
        x = g("Sub", x, g("Div", g.sum(x), float(size)))
        sd = g("Sqrt", g("Div", g.sum(g("Mul", x, x)), size - 1.0))
        return g.divide(x, sd, original, 16 / np.sqrt(size))
    if kind == Kind.NORMALIZE:
        if values[0] == 2:
            return g("Div", x, g("Sqrt", g.sum(g("Mul", x, x))))
        sizes = g("Abs", x)
        return g("Div", x, g.sum(sizes) if values[0] == 1 else g("ReduceMax", sizes, axes=[1]))
    basis = values if kind == Kind.DETREND else values[:-2]
    x = g("Sub", x, g("MatMul", g("MatMul", x, basis.T), basis))
    if kind == Kind.DETREND:
        return x
    gain = g("MatMul", x, values[-2][:, None])
    return g("Add", g.divide(x, gain, original, 64 * float(np.linalg.norm(values[-2]))), values[-1])
