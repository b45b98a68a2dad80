"""Finds and checks a model's higher-order constructs and interactions."""

from __future__ import annotations

import graphlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ._options import suggestion

if TYPE_CHECKING:
    from .model import Model


def lower_order_of(blocks: Mapping[str, Any]) -> dict[str, tuple[str, ...]]:
    """Return the blocks that list other constructs and nothing else."""
    return {
        name: parts
        for name, parts in blocks.items()
        if parts and all(part in blocks and part != name for part in parts)
    }


def factors_of(name: Any, blocks: Mapping[str, Any]) -> tuple[str, str] | None:
    """Return the two constructs of a name such as "A:B", or None if it is no interaction."""
    if not isinstance(name, str) or name in blocks or ":" not in name:
        return None
    splits = [(name[:i], name[i + 1 :]) for i, letter in enumerate(name) if letter == ":"]
    for first, second in splits:
        if first in blocks and second in blocks:
            return first, second
    if len(splits) > 1:
        raise ValueError(f"{name!r} is not an interaction of two constructs; three are too many")
    unknown = next(part for part in splits[0] if part not in blocks)
    raise ValueError(
        f"{unknown!r}, in the interaction {name!r}, is not a construct"
        f"{suggestion(unknown, blocks)}. A column needs a path of its own to the same outcome."
    )


def leaves(model: Model, name: str) -> list[str]:
    """Return the constructs with indicators of their own that a construct or term is made of."""
    parts = model.lower_order.get(name) or model.terms.get(name)
    if not parts:
        return [name]
    return list(dict.fromkeys(leaf for part in parts for leaf in leaves(model, part)))


def check(model: Model) -> None:
    if model.lower_order:
        _check_orders(model)
    seen: dict[frozenset[str], str] = {}
    for term, factors in model.terms.items():
        if (other := seen.setdefault(frozenset(factors), term)) != term:
            raise ValueError(f"{other!r} and {term!r} are the same interaction; write it one way")
    for source, target in model.paths:
        for factor in model.terms.get(source, ()):
            if (factor, target) not in model.paths:
                raise ValueError(
                    f"the interaction {source!r} needs its main effects: add the path from "
                    f"{factor!r} to {target!r}"
                )


def _check_orders(model: Model) -> None:
    try:
        graphlib.TopologicalSorter(model.lower_order).prepare()
    except graphlib.CycleError as error:
        raise ValueError(f"{error.args[1][0]!r} is a lower-order construct of itself") from None
    parents: dict[str, str] = {}
    for name, parts in model.lower_order.items():
        if len(parts) < 2:
            raise ValueError(
                f"{name!r} is made of the construct {parts[0]!r} alone; a higher-order construct "
                "needs two or more"
            )
        for part in parts:
            if parents.setdefault(part, name) != name:
                raise ValueError(f"{part!r} is part of both {parents[part]!r} and {name!r}")
    for source, target in model.paths:
        for end, other in [(source, target), (target, source)]:
            if end in parents and model.higher_order == "two_stage":
                raise ValueError(
                    f"{end!r} has a path, but in the two-stage approach it becomes an indicator of "
                    f"{parents[end]!r}. Give the path to that, or use higher_order='repeated'."
                )
            if end in parents and set(leaves(model, end)) < set(leaves(model, other)):
                raise ValueError(
                    f"{end!r} is part of {other!r} already; remove the path between them"
                )
