"""Preprocessing steps and folds as they are typed: `snv, savgol(15, deriv=1)`. No code is run."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from .. import preprocessing as steps
from ..folds import Blocks, EveryKth, Interleaved
from ..selection import SelectIntervals, SelectJackknife, SelectVIP
from ..spectra import Spectra, find_name

_MOST_CHANNELS = 10**6


def _ranges(*ends: Any, ranges: Any = None) -> steps.Ranges:
    return steps.Ranges(ranges or (ends[0] if len(ends) == 1 else ends))


def _resample(first: float, last: float, step: float) -> steps.Resample:
    if not 0 < abs(last - first) < _MOST_CHANNELS * abs(step):
        raise ValueError(f"it must give 2 to {_MOST_CHANNELS:,} channels")
    count = int(abs((last - first) / step) + 1e-9) + 1
    return steps.Resample(first + np.copysign(step, last - first) * np.arange(count))


_STEPS: dict[str, Callable[..., steps.Step]] = {
    "ranges": _ranges,
    "resample": _resample,
    "absorbance": steps.Absorbance,
    "snv": steps.SNV,
    "msc": steps.MSC,
    "emsc": steps.EMSC,
    "detrend": steps.Detrend,
    "savgol": steps.SavitzkyGolay,
    "savitzkygolay": steps.SavitzkyGolay,
    "gapsegment": steps.GapSegment,
    "normalize": steps.Normalize,
    "asls": steps.AsLS,
    "vip": SelectVIP,
    "jackknife": SelectJackknife,
    "ipls": SelectIntervals,
}
_SCHEMES = {"interleaved": Interleaved, "blocks": Blocks, "everykth": EveryKth}


def parse_steps(texts: Iterable[str]) -> list[steps.Step]:
    """Return the steps of each `--preprocess`, in order."""
    texts = [text for text in texts if text.strip().lower() != "none"]
    found = [step for text in texts for step in _calls(text, _STEPS, "--preprocess")]
    try:
        steps.specs_of(found)
    except TypeError as error:
        raise ValueError(f"--preprocess has a value of the wrong kind: {error}") from None
    return found


def cv_column(text: str | None) -> list[str]:
    """Return the column that `--cv` names, if it names one."""
    if text is None or text.lower() == "loo" or text.isdecimal():
        return []
    return [] if text.partition("(")[0].strip().lower() in _SCHEMES else [text]


def parse_cv(text: str | None, data: Spectra) -> Any:
    """Return the `cv` argument that `--cv` stands for."""
    if text is None or text.lower() == "loo":
        return text
    if cv_column(text):
        return data.columns[find_name(text, data.columns)]
    return int(text) if text.isdecimal() else _calls(text, _SCHEMES, "--cv")[0]


def _calls(text: str, makers: Mapping[str, Callable[..., Any]], flag: str) -> list[Any]:
    try:
        tree = ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError):
        raise ValueError(f"{flag} cannot read {text!r}; see the examples in --help") from None
    made = []
    for node in tree.elts if isinstance(tree, (ast.Tuple, ast.List)) else [tree]:
        call = node if isinstance(node, ast.Call) else ast.Call(node, [], [])
        name = ast.unparse(call.func)
        if (make := makers.get(name.lower().replace("_", ""))) is None:
            raise ValueError(f"{flag} does not know {name!r}; choose from {', '.join(makers)}")
        try:
            named = {str(word.arg): _value(word.value) for word in call.keywords}
            made.append(make(*map(_value, call.args), **named))
        except (TypeError, ValueError) as error:
            cause = str(error).rpartition("() ")[2]
            raise ValueError(f"{flag} cannot use {ast.unparse(node)!r}: {cause}") from None
    return made


def _value(node: ast.expr) -> Any:
    if isinstance(node, ast.Name):
        return {"true": True, "false": False}.get(node.id.lower(), node.id)
    try:
        return ast.literal_eval(node)
    except ValueError:
        raise ValueError(f"{ast.unparse(node)} is not a number or a word") from None
