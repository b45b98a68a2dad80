"""An exploratory search for the structural model, by BIC."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._arrays import as_count
from .._labels import listing
from .._progress import Progress
from ..plots import style
from ..reports import Figure, Report, Reportable, Section, Table, counted
from ._diagram import Diagram, can_draw
from ._engine import engine
from ._estimator import PathEstimator
from ._graph import Edge, Graph, Node
from ._hierarchy import leaves
from ._measures import ordered_index
from ._syntax import Path
from .bootstrap import Bootstrap
from .model import Model
from .plots import MOST_ROWS
from .plspm import PLSPM

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_MODELS = 1000


def search_structure(
    estimator: PathEstimator | Model | str,
    data: Any,
    order: Sequence[str | Sequence[str]],
    *,
    required: Iterable[Path] = (),
    forbidden: Iterable[Path] = (),
    top: int = 10,
    n_resamples: int = 1000,
    seed: int | None = 0,
) -> Search:
    """Rank the structural models that an order of the constructs allows, by BIC.

    The scores come from the model with every allowed link, and are the same for all candidates.

    Parameters
    ----------
    estimator : estimator, Model or str
        It gives the blocks and the options; a model alone means consistent `PLSPM`, since
        uncorrected scores suggest links that the constructs lack. Its own paths play no part,
        except that its interactions are required, with their main effects.
    order : list
        Causes before their effects. An item may be a list of constructs, without links among them.
    required, forbidden : list of (from, to)
    top : int
        How many models to list.
    n_resamples, seed
        Of the bootstrap, in which weights and search are repeated. 0 resamples skip it.
    """
    if not isinstance(estimator, PathEstimator):
        estimator = PLSPM(estimator, consistent=True)
    model = Model(estimator.model) if isinstance(estimator.model, str) else estimator.model
    if not isinstance(model, Model):
        raise ValueError("search_structure needs an estimator or a model, and then the data")
    if model.fixed or model.equal or model.signs:
        raise ValueError("a search cannot be combined with constraints; use required and forbidden")
    if model.lower_order and model.higher_order == "repeated":
        raise ValueError("a search cannot be combined with repeated indicators; use 'two_stage'")
    if as_count(top, "top") > MOST_MODELS:
        raise ValueError(f"top may be at most {MOST_MODELS}, got {top}")
    allowed, needed = _links(model, order, required, forbidden)
    fullest = type(estimator)(**estimator.get_params() | {"model": model.replace(paths=allowed)})
    return Search(fullest.fit(data), needed, top, as_count(n_resamples, "n_resamples", 0), seed)


def _links(model: Model, order: Any, required: Any, forbidden: Any) -> tuple[list[Path], set[Path]]:
    """Return the allowed links, and the required ones among them."""
    tiers = [model._known(tier, "order") for tier in ([order] if isinstance(order, str) else order)]
    parts = {name for names in model.lower_order.values() for name in names}
    names = [name for name in model.blocks if name not in parts]
    if sorted(itertools.chain(*tiers)) != sorted(names) or len(tiers) < 2:
        raise ValueError(f"order must have each of {listing(names, 20)} once, in two steps or more")
    rank = {name: i for i, tier in enumerate(tiers) for name in tier}
    needed, banned = (set(model.replace()._as_paths(links)) for links in (required, forbidden))
    terms = [(term, to) for term, to in model.paths if term in model.terms]
    needed |= {(factor, to) for term, to in terms for factor in model.terms[term]}
    allowed = [(a, b) for b in rank for a in rank if rank[a] < rank[b] and (a, b) not in banned]
    for link in needed - set(allowed) - set(terms):
        cause = "is also forbidden" if link in banned else "goes against the order"
        raise ValueError(f"the required link {link!r} {cause}")
    for name in names:
        free = sum(to == name and (a, to) not in needed for a, to in allowed)
        if free > engine.most_candidates:
            raise ValueError(
                f"{name!r} has {free} possible predecessors, and the search takes "
                f"{engine.most_candidates}; forbid or require some"
            )
    return allowed + terms, needed | set(terms)


class Search(Reportable):
    """The result of `search_structure`. It is exploratory, and so has no p values.

    Attributes
    ----------
    ranking : DataFrame
        The best models, from rank 1: `bic`, its excess `delta` over the best, the number of
        `links`, the `changes` from the best, and the `frequency` with which a resample chose just
        this one.
    links : DataFrame
        For each allowed link, whether it is `required` or in the `best` model, and the `frequency`
        with which a resample's best model has it.
    n_effective : float
        The n of BIC. Corrected correlations are as precise as those of fewer rows without error,
        so under consistent PLS it is the rows times the square of the mean reliability.
    n_resamples, n_failed : int
    """

    def __init__(
        self, fit: PathEstimator, required: set[Path], top: int, count: int, seed: int | None
    ) -> None:
        self._fit, self._required, self.n_resamples, self.n_failed = fit, required, count, 0
        names, paths = fit.model_.constructs, fit.model_.paths
        reliability = (
            np.minimum(fit._found["reliabilities"], 1).mean() if fit._task.consistent else 1
        )
        self.n_effective = max(float(fit.n_samples_ * reliability**2), 3.0)
        self._free = {
            name: [path for path in paths if path[1] == name and path not in required]
            for name in fit.model_.endogenous
        }
        equations = [
            (
                names.index(name),
                [names.index(a) for a, b in paths if b == name and (a, b) in required],
                [names.index(a) for a, _ in free],
            )
            for name, free in self._free.items()
        ]
        correlations = fit.construct_correlations_.to_numpy()
        if fit._task.consistent and np.linalg.eigvalsh(correlations)[0] <= 0:
            raise ValueError(
                "consistent PLS is inadmissible here: the corrected correlations have a negative "
                "eigenvalue, so BIC has no meaning. Search with PLSPM(model), which is uncorrected."
            )
        ranked: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
        for name, equation in zip(self._free, equations, strict=True):
            subsets = engine.best_subsets(correlations, self.n_effective, equation, top)
            if not subsets:
                raise ValueError(f"the required predecessors of {name!r} leave it no residual")
            sums = (
                (a + b, (*masks, mask))
                for i, (a, masks) in enumerate(ranked, 1)
                for b, mask in subsets[: top // i]
            )
            ranked = heapq.nsmallest(top, sums)
        self._models = [self._paths(masks) for _, masks in ranked]
        best, bic = self._models[0], np.array([value for value, _ in ranked])
        self.ranking = pd.DataFrame(
            {
                "bic": bic,
                "delta": bic - bic[0],
                "links": [len(links) for links in self._models],
                "changes": [_changes(best, links) for links in self._models],
            },
            pd.RangeIndex(1, len(bic) + 1, name="rank"),
        )
        self.links = pd.DataFrame(
            {"required": [p in required for p in paths], "best": [p in best for p in paths]},
            ordered_index(paths, "from", "to"),
        )
        if count:
            self._resample(equations, [masks for _, masks in ranked], seed)

    def model(self, rank: int = 1) -> Model:
        """Return a ranked model, without any construct that it leaves unlinked.

        Fitted to the data that chose it, it says so, and its bootstrap has no p values.
        """
        if as_count(rank, "rank") > len(self._models):
            raise ValueError(f"the ranks go from 1 to {len(self._models)}")
        spec, paths = self._fit._spec, self._models[rank - 1]
        if not paths:
            raise ValueError(f"the model of rank {rank} has no links")
        used = {leaf for path in paths for end in path for leaf in leaves(spec, end)}
        blocks = {b: items for b, items in spec.blocks.items() if set(leaves(spec, b)) <= used}
        known = {*blocks, *(item for items in blocks.values() for item in items or ())}
        model = spec.replace(
            blocks=blocks,
            paths=paths,
            modes={name: spec.modes[name] for name in blocks},
            formative=[name for name in spec.formative if name in blocks],
            ordinal={name: levels for name, levels in spec.ordinal.items() if name in known},
            nominal=[name for name in spec.nominal if name in known],
        )
        model._chosen_on = self._fit._source.checksums()
        return model

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw how often each free link is chosen. Those of the best model are dark."""
        if "frequency" not in self.links:
            raise ValueError("the links' frequencies need n_resamples above 0")
        links = self.links.query("not required").nlargest(MOST_ROWS, "frequency")
        ax, rows = style.axes(ax), np.arange(len(links))
        ax.barh(rows, links["frequency"], color=np.where(links["best"], style.BLUE, style.SKY))
        labels = [" \u2192 ".join(style.literal(end, 24) for end in key) for key in links.index]
        ax.set_yticks(rows, labels)
        ax.set(xlim=(0, 1), ylim=(len(rows) - 0.4, -0.6), xlabel="share of resamples that chose it")
        return ax

    def report(self) -> Report:
        """Return the findings, tables and figures that every kind of output shows."""
        fit, best = self._fit, self._models[0]
        close = int((self.ranking["delta"][1:] < 2).sum())
        findings = [
            "Exploratory: the data chose these models, so they have no p values. BIC says nothing "
            "of a link's direction, which comes from the given order.",
            *fit.notes_,
            f"The best model has {counted(len(best), 'link')} of the {len(self.links)} allowed. "
            f"Listed rivals within 2 of its BIC, which fit about as well: {close or 'none'}.",
        ]
        if fit._task.consistent:
            findings.append(
                f"Correlations are corrected for unreliability, so BIC "
                f"counts {self.n_effective:.0f} rows."
            )
        else:
            findings.append(
                "Measurement error in a mediator's score can leave a weak direct link where the "
                "constructs have none. For reflective blocks, consistent PLS corrects that."
            )
        items: list[Any] = [
            Table(
                "Models by BIC", self.ranking.round(2), "", {"bic": "BIC"}, max_rows=20, digits=3
            ),
            Table("Links", self.links, max_rows=200, digits=3),
        ]
        if "frequency" in self.links:
            unsure = self.links.query("0.2 < frequency < 0.8").index
            findings.append(
                f"Over {self.n_resamples} resamples ({self.n_failed} failed or inadmissible), the "
                "links chosen in 20% to 80% are: "
                f"{', '.join(f'{a} -> {b}' for a, b in unsure) or 'none'}."
            )
            height = 0.8 + 0.22 * min(len(self.links), MOST_ROWS)
            items.append(Figure("How often each link is chosen", self.plot, size=(8, height)))
        shape = f"{len(fit.model_.blocks)} constructs; {fit.n_samples_} rows"
        sections = [Section("The best model", self._diagram()), Section("Search", items)]
        return Report(f"Exploratory structure search, by {fit.title}", shape, findings, sections)

    def __repr__(self) -> str:
        return str(self.summary())

    def _paths(self, masks: Sequence[int]) -> list[Path]:
        chosen = {
            path
            for free, mask in zip(self._free.values(), masks, strict=True)
            for bit, path in enumerate(free)
            if mask >> bit & 1
        }
        return [path for path in self._fit.model_.paths if path in chosen | self._required]

    def _resample(self, equations: Any, ranked: list[tuple[int, ...]], seed: int | None) -> None:
        fit = self._fit
        kept = ["construct_correlations"]
        pairs = Bootstrap(fit, self.n_resamples, seed, 0.95, kept, None, "drop")._replicates
        size = len(fit.model_.blocks)
        chosen = engine.choose_subsets(pairs, size, self.n_effective, equations, Progress)
        masks = chosen[:, ~np.isnan(chosen).any(axis=0)].astype(np.int64)
        self.n_failed = self.n_resamples - masks.shape[1]
        if self.n_failed == self.n_resamples:
            return
        shares = {
            path: np.mean(row >> bit & 1)
            for free, row in zip(self._free.values(), masks, strict=True)
            for bit, path in enumerate(free)
        }
        self.links["frequency"] = [shares.get(path, 1.0) for path in fit.model_.paths]
        self.ranking.insert(
            3, "frequency", [np.equal(model, masks.T).all(axis=1).mean() for model in ranked]
        )

    def _diagram(self) -> list[Figure]:
        best = self._models[0]
        names = [name for name in self._fit.model_.blocks if any(name in path for path in best)]
        if not best or not can_draw(len(names), len(best)):
            return []
        shares: Any = self.links.get("frequency", {})
        edges = [
            Edge(names.index(a), names.index(b), f"{shares[a, b]:.0%}" if len(shares) else "")
            for a, b in best
        ]
        note = "Each link shows the share of resamples that chose it." if len(shares) else ""
        graph = Graph([Node(name, "", False, []) for name in names], edges, note)
        return [Figure("Exploratory", lambda ax: Diagram(graph).fill(ax), note, (8, 6))]


def _changes(best: list[Path], other: list[Path]) -> str:
    added = [f"with {a} -> {b}" for a, b in other if (a, b) not in best]
    return ", ".join(added + [f"without {a} -> {b}" for a, b in best if (a, b) not in other])
