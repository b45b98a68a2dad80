"""The description of a path model, which all three estimators share."""

from __future__ import annotations

import difflib
import graphlib
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from .._labels import listing
from . import _syntax
from .modes import Mode, as_mode, is_formative

MOST_CONSTRUCTS = 200

# None stands for all the columns of the block's own array.
Blocks = dict[str, tuple[Hashable, ...] | None]


class Model:
    """Constructs, the indicators that measure them, and the paths between them.

    Parameters
    ----------
    blocks : mapping, list or str
        Each construct's column names. If every block is an array of its own, the constructs'
        names alone will do. A string is lavaan-style text: ``=~`` for a reflective block, ``<~``
        for a formative one and ``~`` for a regression.
    paths : list of (from, to)
        Either end may be a list of constructs. Only RGCCA can do without paths.
    modes : mapping or mode, optional
        "A", "B", "newA", `PLScore` or `PLScow`, by construct or for all. The default is "A", and
        "B" for a formative block.
    formative : list, optional
        The constructs that their indicators cause. By default, those written with ``<~``, or else
        those in Mode B or in a PLS mode of more than one component.

    Examples
    --------
    >>> model = Model("Image =~ i1 + i2; Loyalty =~ l1 + l2; Loyalty ~ Image")
    >>> model.paths
    (('Image', 'Loyalty'),)
    """

    def __init__(
        self,
        blocks: Mapping[str, Any] | Iterable[str] | str,
        paths: Iterable[Any] = (),
        modes: Mapping[str, Any] | Mode | None = None,
        formative: Iterable[str] | None = None,
    ) -> None:
        if isinstance(paths, (str, Mapping)):
            raise ValueError(f"paths must be a list of (from, to) pairs, got {paths!r}")
        if isinstance(blocks, str):
            parsed = _syntax.parse(blocks)
            blocks = _with_observed(parsed)
            paths = [*parsed.paths, *paths]
            formative = parsed.formative if formative is None else formative
        self.blocks: Blocks = _as_blocks(blocks)
        self.paths: tuple[tuple[str, str], ...] = self._as_paths(paths)
        self._check_graph()

        declared = None if formative is None else self._known(formative, "formative")
        if not isinstance(modes, Mapping):
            modes = {} if modes is None else dict.fromkeys(self.blocks, modes)
        self._known(modes, "modes")
        self.modes: dict[str, Mode] = {
            name: as_mode(modes.get(name, "B" if name in (declared or ()) else "A"), name)
            for name in self.blocks
        }
        if declared is None:
            declared = [name for name, mode in self.modes.items() if is_formative(mode)]
        else:
            declared += [name for name, mode in self.modes.items() if mode == "B"]
        self.formative: tuple[str, ...] = tuple(name for name in self.blocks if name in declared)

    @property
    def constructs(self) -> list[str]:
        """The constructs' names, in the order of `blocks`."""
        return list(self.blocks)

    @property
    def endogenous(self) -> list[str]:
        """The constructs that a path leads to."""
        targets = {to for _, to in self.paths}
        return [name for name in self.blocks if name in targets]

    def predecessors(self, construct: str) -> list[str]:
        """Return the constructs with a path to this one."""
        return [source for source, to in self.paths if to == construct]

    def with_modes(self, modes: Mapping[str, Any] | Mode) -> Model:
        """Return the model with other modes, for some constructs or for all.

        Blocks stay reflective or formative, except that Mode B always makes one formative.
        """
        changed = modes if isinstance(modes, Mapping) else dict.fromkeys(self.blocks, modes)
        return Model(self.blocks, self.paths, {**self.modes, **changed}, self.formative)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"<Model of {len(self.blocks)} constructs and {len(self.paths)} paths>"

    def __str__(self) -> str:
        """Return the model as lavaan-style text, with any other mode in a comment."""
        lines = []
        for name, indicators in self.blocks.items():
            operator, usual = ("<~", "B") if name in self.formative else ("=~", "A")
            terms = " + ".join(map(_syntax.quote, indicators)) if indicators else "..."
            note = "" if self.modes[name] == usual else f"  # {self.modes[name]}"
            lines.append(f"{_syntax.quote(name)} {operator} {terms}{note}")
        for name in self.endogenous:
            terms = " + ".join(map(_syntax.quote, self.predecessors(name)))
            lines.append(f"{_syntax.quote(name)} ~ {terms}")
        return "\n".join(lines)

    def _known(self, names: Any, where: str) -> list[str]:
        names = (
            list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
        )
        for name in names:
            if not isinstance(name, str) or name not in self.blocks:
                raise ValueError(
                    f"{name!r}, in {where}, is not a construct{suggestion(name, self.blocks)}. "
                    f"The constructs are {listing(self.constructs, 12)}."
                )
        return list(names)

    def _as_paths(self, paths: Iterable[Any]) -> tuple[tuple[str, str], ...]:
        pairs = []
        for path in paths:
            if isinstance(path, str) or not hasattr(path, "__len__") or len(path) != 2:
                raise ValueError(f"each path must be a (from, to) pair, got {path!r}")
            sources, targets = (self._known(end, "paths") for end in path)
            pairs += [(source, target) for source in sources for target in targets]
        return tuple(dict.fromkeys(pairs))

    def _check_graph(self) -> None:
        graph: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
        for source, target in self.paths:
            graph.add(target, source)
        try:
            graph.prepare()
        except graphlib.CycleError as error:
            raise ValueError(
                f"the paths form a cycle, {' -> '.join(error.args[1])}; remove one of its paths"
            ) from None
        linked = {name for path in self.paths for name in path}
        if linked and (isolated := [name for name in self.blocks if name not in linked]):
            raise ValueError(
                f"no path leads to or from {listing(isolated)}; an isolated construct has no "
                "weights, so add a path or remove it"
            )


def suggestion(name: object, known: Iterable[object]) -> str:
    """Return " (did you mean ...?)" if one of the known names is close."""
    spellings = {str(other).lower(): other for other in known}
    close = difflib.get_close_matches(str(name).lower(), spellings, 1, 0.75)
    return f" (did you mean {spellings[close[0]]!r}?)" if close else ""


def _with_observed(parsed: _syntax.Parsed) -> dict[str, list[str]]:
    """Return the blocks, and one for each column that stands in a regression by itself."""
    blocks = dict(parsed.blocks)
    linked = dict.fromkeys(name for path in parsed.paths for name in path)
    unused = [name for name in blocks if name not in linked]
    for name in linked:
        if name not in blocks:
            if hint := suggestion(name, unused):
                raise ValueError(f"{name!r}, in a regression, is not a construct{hint}")
            blocks[name] = [name]
    return blocks


def _as_blocks(blocks: Any) -> Blocks:
    if not isinstance(blocks, Mapping):
        names = list(blocks) if isinstance(blocks, (list, tuple)) else [None]
        if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
            raise ValueError(
                "blocks must be a mapping from constructs to column names, a list of distinct "
                "constructs' names, or model text. The data goes to fit()."
            )
        blocks = dict.fromkeys(names)
    if not 2 <= len(blocks) <= MOST_CONSTRUCTS:
        raise ValueError(f"a model needs 2 to {MOST_CONSTRUCTS} constructs, got {len(blocks)}")
    return {name: _as_indicators(name, indicators) for name, indicators in blocks.items()}


def _as_indicators(name: Any, values: Any) -> tuple[Hashable, ...] | None:
    if not isinstance(name, str) or not name:
        raise ValueError(f"a construct's name must be text, got {name!r}")
    if values is None:
        return None
    if isinstance(values, (set, frozenset)):
        values = sorted(values, key=str)
    elif isinstance(values, str) or not isinstance(values, Iterable):
        values = [values]
    indicators = tuple(values.tolist() if hasattr(values, "tolist") else values)
    if getattr(values, "ndim", 1) != 1 or not all(isinstance(i, Hashable) for i in indicators):
        raise ValueError(f"block {name!r} must list column names. The data goes to fit().")
    if not indicators:
        raise ValueError(f"block {name!r} has no indicators")
    if len(set(indicators)) < len(indicators):
        repeated = next(i for j, i in enumerate(indicators) if i in indicators[:j])
        raise ValueError(f"block {name!r} lists {repeated!r} twice")
    return indicators
