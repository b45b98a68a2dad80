"""The description of a path model, which all three estimators share."""

from __future__ import annotations

import graphlib
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from .._labels import listing
from . import _constraints, _hierarchy, _syntax
from ._options import as_choice, suggestion
from .modes import Mode, as_mode, is_formative

MOST_CONSTRUCTS = 200
_ARGUMENTS = (
    *("blocks", "paths", "modes", "formative", "ordinal", "nominal"),
    *("fixed", "equal", "signs", "higher_order", "interaction"),
)

# None stands for all the columns of the block's own array.
Blocks = dict[str, tuple[Hashable, ...] | None]


class Model:
    """Constructs, the indicators that measure them, and the paths between them.

    Parameters
    ----------
    blocks : mapping, list or str
        Each construct's column names. If every block is an array of its own, the constructs'
        names alone will do. A string is lavaan-style text: ``=~`` for a reflective block, ``<~``
        for a formative one and ``~`` for a regression. A block that lists other constructs is a
        higher-order construct.
    paths : list of (from, to)
        Either end may be a list of constructs. Only RGCCA can do without paths. A source
        such as "A:B" is an interaction, and needs the paths from A and from B beside it.
    modes : mapping or mode, optional
        "A", "B", "newA", `PLScore` or `PLScow`, by construct or for all. The default is "A", and
        "B" for a formative block.
    formative : list, optional
        The constructs that their indicators cause. By default, those written with ``<~``, or else
        those in Mode B or in a PLS mode of more than one component.
    ordinal, nominal : list, optional
        Indicators, or whole constructs, whose levels get values by optimal scaling. `ordinal` may
        be a mapping to the levels in rising order, which text needs unless it is an ordered
        Categorical.
    fixed : mapping from (from, to) to a number, optional
    equal : list of lists of (from, to), optional
        Each list of paths has one coefficient.
    signs : mapping from (from, to) to 1 or -1, optional
        The path has that sign, or is 0.
    higher_order : {"two_stage", "repeated"}
        A higher-order construct's indicators are the lower-order scores of a first fit, or all the
        indicators of its lower-order constructs.
    interaction : {"two_stage", "product_indicator"}
        An interaction's indicator is the product of two scores of a first fit, or it has all the
        products of the two constructs' indicators.

    Attributes
    ----------
    lower_order : dict
        The constructs that each higher-order one is made of.
    terms : dict
        The two constructs of each interaction.

    Examples
    --------
    >>> model = Model("Image =~ i1 + i2; Loyalty =~ l1 + l2; Loyalty ~ Image")
    >>> model.paths
    (('Image', 'Loyalty'),)
    """

    # Checksums of the columns on which a search chose this model.
    _chosen_on: frozenset[int] = frozenset()

    def __init__(
        self,
        blocks: Mapping[str, Any] | Iterable[str] | str,
        paths: Iterable[Any] = (),
        modes: Mapping[str, Any] | Mode | None = None,
        formative: Iterable[str] | None = None,
        *,
        ordinal: Any = (),
        nominal: Any = (),
        fixed: Mapping[Any, float] | None = None,
        equal: Iterable[Any] = (),
        signs: Mapping[Any, Any] | None = None,
        higher_order: str = "two_stage",
        interaction: str = "two_stage",
    ) -> None:
        if isinstance(paths, (str, Mapping)):
            raise ValueError(f"paths must be a list of (from, to) pairs, got {paths!r}")
        parsed = _syntax.Parsed()
        if isinstance(blocks, str):
            parsed = _syntax.parse(blocks)
            blocks = _with_observed(parsed)
            paths = [*parsed.paths, *paths]
            formative = parsed.formative if formative is None else formative
        self.blocks: Blocks = _as_blocks(blocks)
        self.higher_order = as_choice(higher_order, "higher_order", ("two_stage", "repeated"))
        self.interaction = as_choice(interaction, "interaction", ("two_stage", "product_indicator"))
        self.lower_order = _hierarchy.lower_order_of(self.blocks)
        self.terms: dict[str, tuple[str, str]] = {}
        self.paths: tuple[tuple[str, str], ...] = self._as_paths(paths)
        _hierarchy.check(self)
        self._check_graph()
        self.fixed, self.equal, self.signs = _constraints.settle(
            self.paths, self.blocks, parsed, fixed, equal, signs
        )
        self.ordinal: dict[Any, tuple[Any, ...] | None] = dict.fromkeys(parsed.scales["ordinal"])
        self.ordinal |= _as_ordinal(parsed.levels)
        for name, levels in _as_ordinal(ordinal).items():
            self.ordinal[name] = levels or self.ordinal.get(name)
        self.nominal = tuple(dict.fromkeys([*parsed.scales["nominal"], *_as_list(nominal)]))
        self._check_scales()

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
        return self.replace(modes={**self.modes, **changed})

    def replace(self, **changes: Any) -> Model:
        """Return the model with other values of the constructor's arguments."""
        arguments = {name: getattr(self, name) for name in _ARGUMENTS}
        model = Model(**arguments | changes)
        model._chosen_on = self._chosen_on
        return model

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and all(
            getattr(self, name) == getattr(other, name) for name in _ARGUMENTS
        )

    def __repr__(self) -> str:
        return f"<Model of {len(self.blocks)} constructs and {len(self.paths)} paths>"

    def __str__(self) -> str:
        """Return the model as lavaan-style text, with what text cannot say in comments."""
        lines = []
        for name, indicators in self.blocks.items():
            operator, usual = ("<~", "B") if name in self.formative else ("=~", "A")
            terms = " + ".join(map(_syntax.quote, indicators)) if indicators else "..."
            note = "" if self.modes[name] == usual else f"  # {self.modes[name]}"
            lines.append(f"{_syntax.quote(name)} {operator} {terms}{note}")
        modifiers, inequalities = _constraints.as_text(self)
        for name in self.endogenous:
            terms = " + ".join(
                modifiers.get((source, name), "")
                + ":".join(map(_syntax.quote, self.terms.get(source, [source])))
                for source in self.predecessors(name)
            )
            lines.append(f"{_syntax.quote(name)} ~ {terms}")
        lines += inequalities
        for name, levels in self.ordinal.items():
            if levels:
                order = " < ".join(map(_syntax.quote, levels))
                lines.append(f"ordinal: {_syntax.quote(name)} = {order}")
        unlisted = [name for name, levels in self.ordinal.items() if not levels]
        for scale, names in [("ordinal", unlisted), ("nominal", list(self.nominal))]:
            lines += [f"{scale}: {' + '.join(map(_syntax.quote, names))}"] * bool(names)
        for option in ("higher_order", "interaction"):
            if getattr(self, option) != "two_stage":
                lines.append(f"# {option}={getattr(self, option)!r}")
        return "\n".join(lines)

    def _known(self, names: Any, where: str) -> list[str]:
        names = _as_list(names)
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
            sources, targets = map(_as_list, path)
            for name in sources:
                if factors := _hierarchy.factors_of(name, self.blocks):
                    self.terms[name] = factors
                else:
                    self._known([name], "paths")
            self._known(targets, "paths")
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
        parts = {name for names in self.lower_order.values() for name in names}
        if linked and (isolated := [name for name in self.blocks if name not in linked | parts]):
            raise ValueError(
                f"no path leads to or from {listing(isolated)}; an isolated construct has no "
                "weights, so add a path or remove it"
            )

    def _check_scales(self) -> None:
        known = [*self.blocks, *(name for names in self.blocks.values() for name in names or ())]
        for name in [*self.ordinal, *self.nominal]:
            if name in self.ordinal and name in self.nominal:
                raise ValueError(f"{name!r} is both ordinal and nominal")
            if name not in known:
                raise ValueError(
                    f"{name!r} is called ordinal or nominal, but is "
                    f"not an indicator or a construct "
                    f"of the model{suggestion(name, known)}"
                )


def _as_list(names: Any) -> list[Any]:
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def _as_ordinal(ordinal: Any) -> dict[Any, tuple[Any, ...] | None]:
    if not isinstance(ordinal, Mapping):
        return dict.fromkeys(_as_list(ordinal))
    for name, levels in ordinal.items():
        if levels is not None and (
            isinstance(levels, (set, frozenset))
            or len(set(_as_list(levels))) < max(2, len(_as_list(levels)))
        ):
            raise ValueError(f"the levels of {name!r} must be a list of distinct values, in order")
    return {name: None if levels is None else tuple(levels) for name, levels in ordinal.items()}


def _with_observed(parsed: _syntax.Parsed) -> dict[str, list[str]]:
    """Return the blocks, and one for each column that stands in a regression by itself."""
    blocks = dict(parsed.blocks)
    linked = dict.fromkeys(name for path in parsed.paths for name in path)
    parts = {name for names in blocks.values() for name in names}
    unused = [name for name in blocks if name not in linked and name not in parts]
    for name in linked:
        if name not in blocks and name not in parsed.terms:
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
