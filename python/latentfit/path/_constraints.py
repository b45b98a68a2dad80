"""Fixed, equal and signed paths: from text or values to one form, and from that to the engine's."""

from __future__ import annotations

import numbers
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ._options import suggestion
from ._syntax import Parsed, Path, number_in

if TYPE_CHECKING:
    from .model import Model

MOST_UNKNOWNS = 2000
_LARGEST = 1000
_SIGNS = {1: 1, "+": 1, ">": 1, ">=": 1, -1: -1, "-": -1, "<": -1, "<=": -1}

Settled = tuple[dict[Path, float], tuple[tuple[Path, ...], ...], dict[Path, int]]


class Constraint(NamedTuple):
    """A path's part in the constraints. See cpp/src/path/problem.hpp."""

    parameter: int
    value: float
    sign: int
    shared: bool


def as_path(path: Any, paths: Sequence[Path], where: str) -> Path:
    if not (isinstance(path, (tuple, list)) and tuple(path) in paths):
        raise ValueError(
            f"{path!r}, in {where}, is not a path of the model. Paths are (from, to) pairs, such "
            f"as {paths[0] if paths else ('Image', 'Loyalty')!r}."
        )
    return path[0], path[1]


def settle(
    paths: Sequence[Path],
    constructs: Collection[str],
    parsed: Parsed,
    fixed: Any,
    equal: Iterable[Any],
    signs: Any,
) -> Settled:
    """Return the fixed paths, the sets of equal ones, and the signs, with all that they imply."""
    for name, given in [("fixed", fixed), ("signs", signs)]:
        if not (given is None or isinstance(given, Mapping)):
            raise ValueError(f"{name} must be a mapping from (from, to) pairs, got {given!r}")
    values = [*parsed.fixed, *(fixed or {}).items()]
    sets, signed = [*parsed.labels.values(), *equal], list((signs or {}).items())
    for label, members in parsed.labels.items():
        if label in constructs:
            raise ValueError(
                f"{label}*{members[0][0]} would make {label!r} the label of a path; write an "
                f"interaction as {label}:{members[0][0]}"
            )
    for left, operator, right in parsed.comparisons:
        path, value = _labelled(parsed, left), number_in(right)
        if operator != "==":
            signed.append((path, operator))
        elif value is None:
            sets.append([path, _labelled(parsed, right)])
        else:
            values.append((path, value))
    if not (values or sets or signed):
        return {}, (), {}

    classes = {path: {path} for path in paths}
    for members in sets:
        union = set().union(*(classes[as_path(p, paths, "equal")] for p in members))
        classes |= dict.fromkeys(union, union)
    settled = _spread([(p, _as_value(p, v)) for p, v in values], classes, "fixed")
    directions = _spread([(p, _as_sign(p, s)) for p, s in signed], classes, "signs")
    for path, value in settled.items():
        if directions.pop(path, 0) * value < 0:
            raise ValueError(f"the path {path!r} is fixed at {value:g}, but has the other sign")
    ordered = (
        tuple(p for p in paths if p in classes[path]) for path in paths if path not in settled
    )
    return settled, tuple(dict.fromkeys(s for s in ordered if len(s) > 1)), directions


def for_engine(model: Model, shared: Collection[Path] = (), groups: int = 1) -> list[Constraint]:
    """Return each path's constraint, or nothing if all are free."""
    if not (model.fixed or model.equal or model.signs or shared):
        return []
    if groups * len(model.paths) > MOST_UNKNOWNS:
        raise ValueError(f"constraints take at most {MOST_UNKNOWNS} paths, over all groups")
    leader = {path: members[0] for members in model.equal for path in members}
    common = {leader.get(path, path) for path in shared}
    parameters: dict[Path, int] = {}
    return [
        Constraint(-1, model.fixed[path], 0, False)
        if path in model.fixed
        else Constraint(
            parameters.setdefault(leader.get(path, path), len(parameters)),
            0,
            model.signs.get(path, 0),
            leader.get(path, path) in common,
        )
        for path in model.paths
    ]


def as_text(model: Model) -> tuple[dict[Path, str], list[str]]:
    """Return what stands before each constrained path's source, and the lines that give signs."""
    modifiers = {path: f"{value!r}*" for path, value in model.fixed.items()}
    lines, stem = [], "b"
    while any(name.startswith(stem) for name in model.blocks):
        stem += "_"
    tied = {path for members in model.equal for path in members}
    labelled = [*model.equal, *((path,) for path in model.signs if path not in tied)]
    for number, members in enumerate(labelled, 1):
        modifiers |= dict.fromkeys(members, f"{stem}{number}*")
        if members[0] in model.signs:
            lines.append(f"{stem}{number} {'>' if model.signs[members[0]] > 0 else '<'} 0")
    return modifiers, lines


def in_words(model: Model) -> dict[Path, str]:
    """Return each constrained path's constraint, for a table."""
    words = dict.fromkeys(model.fixed, "fixed")
    for members in model.equal:
        for path in members:
            words[path] = "= " + " = ".join(f"{a} -> {b}" for a, b in members if (a, b) != path)
    for path, sign in model.signs.items():
        words[path] = f"{words.get(path, '')} {'>=' if sign > 0 else '<='} 0".strip()
    return words


def _labelled(parsed: Parsed, label: str) -> Path:
    if label not in parsed.labels:
        raise ValueError(
            f"{label!r}, in a constraint, is not the label of a path"
            f"{suggestion(label, parsed.labels)}; give it one as in 'Y ~ b*A'"
        )
    return parsed.labels[label][0]


def _as_value(path: Any, value: Any) -> float:
    if not (isinstance(value, numbers.Real) and abs(float(value)) <= _LARGEST):
        raise ValueError(f"{path!r} must be fixed at a standardised coefficient, got {value!r}")
    return float(value)


def _as_sign(path: Any, sign: Any) -> int:
    if not isinstance(sign, (str, numbers.Real)) or sign not in _SIGNS:
        raise ValueError(f"the sign of {path!r} must be 1 or -1, got {sign!r}")
    return _SIGNS[sign]


def _spread(
    given: list[tuple[Any, Any]], classes: dict[Path, set[Path]], where: str
) -> dict[Path, Any]:
    """Give each value to its path and to those that equal it."""
    found: dict[Path, Any] = {}
    paths = list(classes)
    for path, value in given:
        for member in classes[as_path(path, paths, where)]:
            if found.setdefault(member, value) != value:
                raise ValueError(
                    f"the constraints contradict each other: {member!r} is given both "
                    f"{found[member]:g} and {value:g} in {where}"
                )
    return {path: found[path] for path in paths if path in found}
