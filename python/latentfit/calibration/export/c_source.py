"""One C99 file for microcontrollers: constant tables and one function, with no allocation."""

from __future__ import annotations

import re
import textwrap
from string import Template
from typing import Any

import numpy as np

from ... import _core
from ...preprocessing import Kind
from ..model import Calibration
from .plan import Operation, Plan

_FILE = Template("""\
/* A calibration exported by latentfit $version.
 *
$about
 *
 * To use this file as its own header, define ${NAME}_HEADER before including it. Define
 * ${NAME}_REAL as float, in every file that does, to trade accuracy for memory and speed.
 */
#ifndef ${NAME}_REAL
#define ${NAME}_REAL double
#endif
#define ${NAME}_CHANNELS $channels
#define ${NAME}_RESPONSES $responses
#define ${NAME}_WORK $work

/* `work` is scratch of ${NAME}_WORK numbers. Returns 0, or 1 if a value is not finite. It does not
 * judge whether the spectrum suits the calibration. */
int ${name}_predict(const ${NAME}_REAL *spectrum, ${NAME}_REAL *work, ${NAME}_REAL *values);

#ifndef ${NAME}_HEADER
#include <float.h>
#include <math.h>

typedef ${NAME}_REAL real;

$tables
int ${name}_predict(const real *spectrum, real *work, real *values) {
  const real *x = spectrum;
  int failed = 0;
  const double rounding = sizeof(real) < sizeof(double) ? FLT_EPSILON : DBL_EPSILON;
  (void)work, (void)rounding;
$steps
  for (long k = 0; k < $responses; ++k) {
    real sum = 0;
    for (long j = 0; j < $used; ++j) sum += coefficients[k * $used + j] * (x[used[j]] - center[j]);
    values[k] = sum + offset[k];
    if (!isfinite(values[k])) failed = 1;
  }
  for (long k = 0; failed && k < $responses; ++k) values[k] = NAN;
  return failed;
}
#endif
""")

# Each reads x, of $n numbers, and writes out.
_WINDOW = """\
for (long j = 0; j < $outputs; ++j) {
  const real *taps = weights$s + pattern$s[j] * $width;
  out[j] = 0;
  for (long k = 0; k < $width; ++k) {
    if (taps[k] != 0) out[j] += taps[k] * x[start$s[j] + k];
  }
}"""
_ABSORBANCE = "for (long j = 0; j < $n; ++j) out[j] = (real)-log10(x[j] / $first);"
_SNV = """\
real mean = 0, squares = 0;
for (long j = 0; j < $n; ++j) mean += x[j] - x[0];
for (long j = 0; j < $n; ++j) out[j] = x[j] - x[0] - mean / $n;
for (long j = 0; j < $n; ++j) squares += out[j] * out[j];
const real sd = (real)sqrt(squares / ($n - 1));
if (!(sd > 16 * rounding * fabs(x[0] + mean / $n))) failed = 1;
for (long j = 0; j < $n; ++j) out[j] /= sd;"""
_NORMS = (
    "for (long j = 0; j < $n; ++j) norm = (real)fmax(norm, fabs(x[j]));",
    "for (long j = 0; j < $n; ++j) norm += (real)fabs(x[j]);",
    "for (long j = 0; j < $n; ++j) norm += x[j] * x[j];\nnorm = (real)sqrt(norm);",
)
_NORMALIZE = "real norm = 0;\n{}\nfor (long j = 0; j < $n; ++j) out[j] = x[j] / norm;"
_DETREND = """\
const real *v = vectors$s;
for (long j = 0; j < $n; ++j) out[j] = x[j] - x[0];
for (long k = 0; k < $terms; ++k, v += $n) {
  real along = 0;
  for (long j = 0; j < $n; ++j) along += v[j] * out[j];
  for (long j = 0; j < $n; ++j) out[j] -= along * v[j];
}"""
_SCATTER = """
real gain = 0, length = 0, reach = 0;
for (long j = 0; j < $n; ++j) length += x[j] * x[j], reach += v[j] * v[j];
for (long j = 0; j < $n; ++j) gain += v[j] * out[j];
if (!(fabs(gain) > 64 * rounding * sqrt(length * reach))) failed = 1;
for (long j = 0; j < $n; ++j) out[j] = out[j] / gain + v[$n + j];"""


def c_source(calibration: Calibration, plan: Plan, name: str | None, stem: str) -> str:
    if name is None:
        name = re.sub(r"^(?![A-Za-z])", "model_", re.sub(r"[^A-Za-z0-9]+", "_", stem))
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise ValueError(f"name must be a C identifier, got {name!r}")
    tables: dict[str, Any] = {}
    widest = max((operation.outputs for operation in plan.operations), default=0)
    steps = []
    for s, operation in enumerate(plan.operations):
        body = f"real *out = work + {s % 2 * widest};\n{_code(s, operation, tables)}\nx = out;"
        title = _comment(calibration.preprocessing[s])
        steps.append(f"  {{ /* {title} */\n{textwrap.indent(body, '    ')}\n  }}")
    tables |= {
        "used": plan.used,
        "center": plan.center,
        "coefficients": plan.coefficients,
        "offset": plan.offset,
    }
    axis = calibration.axis
    about = [
        f"Spectrum: {calibration.n_channels} raw channels"
        + ("" if axis is None else f", from {axis[0]:g} to {axis[-1]:g} in that order"),
        *(
            f"values[{k}]: {response} {unit}"
            for k, (response, unit) in enumerate(
                zip(calibration.response_names, calibration.units, strict=True)
            )
        ),
    ]
    return _FILE.substitute(
        version=_core.version,
        about="\n".join(f" * {_comment(line)}" for line in about),
        name=name,
        NAME=name.upper(),
        channels=calibration.n_channels,
        responses=len(plan.offset),
        work=max(1, min(2, len(plan.operations)) * widest),
        used=len(plan.used),
        tables="".join(_table(*entry) for entry in tables.items()),
        steps="\n".join(steps),
    )


def _code(s: int, operation: Operation, tables: dict[str, Any]) -> str:
    kind, size, outputs, values, columns = operation
    fields = {"s": s, "n": size, "outputs": outputs}
    if columns is not None:
        patterns, pattern = np.unique(values, axis=0, return_inverse=True)
        tables |= {f"weights{s}": patterns, f"pattern{s}": pattern, f"start{s}": columns[:, 0]}
        return Template(_WINDOW).substitute(fields, width=values.shape[1])
    if kind in (Kind.DETREND, Kind.SCATTER):
        tables[f"vectors{s}"] = values
        extra = _SCATTER if kind == Kind.SCATTER else ""
        return Template(_DETREND + extra).substitute(fields, terms=len(values) - 2 * bool(extra))
    if kind == Kind.NORMALIZE:
        return Template(_NORMALIZE.format(_NORMS[int(values[0])])).substitute(fields)
    if kind == Kind.ABSORBANCE:
        return Template(_ABSORBANCE).substitute(fields, first=repr(float(values[0])))
    return Template(_SNV).substitute(fields)


def _table(name: str, values: Any) -> str:
    kind = "real" if values.dtype.kind == "f" else "unsigned short"
    numbers = textwrap.fill(
        ", ".join(map(repr, values.ravel().tolist())),
        98,
        initial_indent="  ",
        subsequent_indent="  ",
        break_on_hyphens=False,
    )
    return f"static const {kind} {name}[{values.size}] = {{\n{numbers}\n}};\n\n"


def _comment(text: str) -> str:
    """Return text that cannot end a comment, join lines or form a trigraph."""
    return re.sub(r"[^A-Za-z0-9 _.,:;%()\[\]=+'-]", "_", text).rstrip()[:200]
