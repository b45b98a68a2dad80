"""Turns a model with higher-order constructs or interactions into a series of plain ones.

The first stage has the constructs with indicators of their own, and each takes over the paths of
the construct that it is part of. Each further stage adds one order, and the last the interactions.
"""

from __future__ import annotations

import itertools
from collections.abc import Hashable
from dataclasses import dataclass, field

from ._data import Columns
from ._syntax import Path
from .model import Model

_Column = tuple[int, int]  # see Column in cpp/src/path/problem.hpp
_Block = dict[Hashable, _Column]


@dataclass
class Stage:
    model: Model
    names: Columns
    columns: list[_Column] = field(default_factory=list)
    repeats: bool = False

    def block(self, name: str) -> _Block:
        """Return a block's indicators, as columns of the next stage."""
        before = itertools.takewhile(lambda other: other != name, self.names)
        first = sum(len(self.names[other]) for other in before)
        return {label: (first + j, -1) for j, label in enumerate(self.names[name])}

    def score(self, name: str) -> int:
        return sum(map(len, self.names.values())) + list(self.names).index(name)


def stages_of(model: Model, columns: Columns) -> list[Stage]:
    """`columns` has the indicators of the constructs that have their own."""
    if not model.lower_order and not model.terms:
        return [Stage(model, columns)]
    top = max(_order(model, name) for name in model.blocks)
    repeated = model.higher_order == "repeated"
    stages = [Stage(_plain(model, columns, 0, False), columns)]
    for order in range(1, top + 1):
        before, blocks = stages[-1], {}
        made = [name for name in model.lower_order if _order(model, name) == order]
        absorbed = {part for name in made for part in model.lower_order[name] if not repeated}
        for name in model.blocks:
            if name in made:
                blocks[name] = _higher(model.lower_order[name], before, repeated)
            elif name in before.names and name not in absorbed:
                blocks[name] = before.block(name)
        stages.append(_stage(model, blocks, order, order == top and not model.terms))
    if model.terms:
        blocks = {name: stages[-1].block(name) for name in stages[-1].names}
        blocks |= {term: _products(model, term, stages[-1]) for term in model.terms}
        stages.append(_stage(model, blocks, top, True))
    return stages


def _order(model: Model, name: str) -> int:
    return 1 + max((_order(model, part) for part in model.lower_order.get(name, ())), default=-1)


def _higher(parts: tuple[str, ...], before: Stage, repeated: bool) -> _Block:
    if not repeated:
        return {part: (before.score(part), -1) for part in parts}
    copies = [(part, *item) for part in parts for item in before.block(part).items()]
    distinct = len({label for _, label, _ in copies}) == len(copies)
    return {label if distinct else f"{part}.{label}": column for part, label, column in copies}


def _products(model: Model, term: str, before: Stage) -> _Block:
    first, second = model.terms[term]
    if model.interaction == "two_stage":
        return {term: (before.score(first), before.score(second))}
    return {
        f"{a}:{b}": (i, j)
        for a, (i, _) in before.block(first).items()
        for b, (j, _) in before.block(second).items()
        if first != second or i <= j
    }


def _stage(model: Model, blocks: dict[str, _Block], order: int, last: bool) -> Stage:
    names = {name: tuple(block) for name, block in blocks.items()}
    columns = [column for block in blocks.values() for column in block.values()]
    repeats = model.higher_order == "repeated" and order > 0
    return Stage(_plain(model, names, order, last), names, columns, repeats)


def _plain(model: Model, names: Columns, order: int, last: bool) -> Model:
    """Return the model of one stage. Only the last has the constraints."""

    def present(name: str) -> list[str]:
        parts = model.lower_order.get(name, ())
        return [name] if name in names else [end for part in parts for end in present(part)]

    paths = [(a, b) for one, other in model.paths for a in present(one) for b in present(other)]
    if model.higher_order == "repeated":
        paths += _within_orders(model, paths, order)
    return Model(
        names,
        paths,
        {name: model.modes.get(name, "A") for name in names},
        [name for name in model.formative if name in names],
        fixed=model.fixed if last else None,
        equal=model.equal if last else (),
        signs=model.signs if last else None,
        higher_order="repeated",
    )


def _within_orders(model: Model, paths: list[Path], order: int) -> list[Path]:
    """Return the paths that join repeated-indicator constructs with their parts.

    A formative one is explained fully by its parts, so its other causes could show no effect. They
    get paths to the parts too, and so a total effect (Becker, Klein and Wetzels 2012).
    """
    added: list[Path] = []
    for name in sorted(model.lower_order, key=lambda name: -_order(model, name)):
        parts = model.lower_order[name]
        if _order(model, name) > order or not paths:
            continue
        if name not in model.formative:
            added += [(name, part) for part in parts]
            continue
        causes = [source for source, target in paths + added if target == name]
        added += [(part, name) for part in parts] + list(itertools.product(causes, parts))
    return added
