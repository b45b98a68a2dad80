"""Places the constructs of a path diagram, and routes and labels its arrows. Units are inches.

Each construct takes a horizontal band on the left or on the right of the page, with its indicators
stacked towards the margin, so blocks cannot overlap. A seeded search chooses the sides, their order
and each construct's column, for arrows that point rightwards and cross little.
"""

from __future__ import annotations

import math
import random
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import Floats

ROW = 0.26  # from one indicator to the next
FAN, STUB = 0.3, 0.5  # the slanted and the level part of an indicator's arrow
_SHORTEST_ARROW = 0.75
_CLEARANCE = 0.1
_ALONG = np.linspace(0, 1, 81)[:, None]

# Per construct: 1 if on the right, its column, and a key for its order down the page.
_State = tuple[Any, Any, Any]


@dataclass
class Layout:
    """Rectangles are (left, bottom, right, top)."""

    centres: Floats
    outward: Floats  # -1 if a construct's indicators are on its left, else 1
    curves: list[Floats]  # from rim to rim
    labels: Floats  # their centres
    bounds: Floats


class Planner:
    """`radii` is of every ellipse; `counts` and `widths` are of each construct's boxes."""

    def __init__(self, radii: Floats, counts: Any, widths: Any, edges: Any, directed: bool) -> None:
        self.radii, self.directed = radii, directed
        self.heights, self.widths = ROW * np.array(counts), np.array(widths)
        self.bands = np.maximum(self.heights + 0.3, 2 * radii[1] + _SHORTEST_ARROW + 0.05)
        self.sources, self.targets = np.array(edges).T
        self.columns = (
            3 if len(counts) <= 2 else 4 if len(counts) <= 6 else 5 if len(counts) <= 12 else 6
        )
        self.pitch = radii[0] + 0.6
        self._exogenous = ~np.isin(np.arange(len(counts)), self.targets)
        ends = np.array(edges)
        self._apart = (ends[:, None, :, None] != ends[None, :, None, :]).all(axis=(2, 3))
        # An arrow starts and ends inside its own ellipses, which are the first obstacles.
        self._foreign = (ends[:, :, None] != np.arange(3 * len(counts))).all(axis=1)
        self._foreign[:, len(counts) :] = np.tile(self.heights > 0, 2)

    def plan(self, label_sizes: Floats) -> Layout:
        centres, outward = self._place(self._search())
        obstacles = self._obstacles(centres, outward)
        curves = [self._route(e, centres, obstacles) for e in range(len(self.sources))]
        solid = obstacles[np.r_[np.ones(len(centres), bool), np.tile(self.heights > 0, 2)]]
        labels = _place_labels(curves, label_sizes, solid)
        corners = np.vstack(
            [solid.reshape(-1, 2), *curves, labels - label_sizes / 2, labels + label_sizes / 2]
        )
        return Layout(
            centres, outward, curves, labels, np.r_[corners.min(axis=0), corners.max(axis=0)]
        )

    def _search(self) -> _State:
        count, chance = len(self.bands), random.Random(0)
        depth = np.zeros(count)
        for _ in range(count):
            np.maximum.at(depth, self.targets, depth[self.sources] + 1)
        keys = np.argsort(np.argsort(depth, kind="stable")) / count
        sides = (keys >= 0.5).astype(int)
        # Two columns always fit. A column for each depth is usually nearer to the best.
        best = (sides, sides * (self.columns - 1), keys)
        layered = (sides, np.rint(depth / depth.max() * (self.columns - 1)).astype(int), keys)
        lowest = self._cost(best)[0]
        steps = min(40 * count**2, int(6e6 / (len(self.sources) + 3 * count) ** 2) + 300, 2500)
        for state in (layered, best, layered):
            cost = self._cost(state)[0]
            for step in range(steps):
                trial = self._vary(state, chance)
                trial_cost, fits = self._cost(trial)
                if fits and trial_cost < lowest:
                    best, lowest = trial, trial_cost
                if trial_cost < cost - 4 * (1 - step / steps) ** 2 * math.log(1 - chance.random()):
                    state, cost = trial, trial_cost
        return best

    def _vary(self, state: _State, chance: random.Random) -> _State:
        sides, columns, keys = (part.copy() for part in state)
        q, k = chance.sample(range(len(keys)), 2)
        move = chance.randrange(5)
        if move == 0:
            for part in (sides, columns, keys):
                part[q], part[k] = part[k], part[q]
        if move in (1, 2) or (move == 3 and chance.random() < 0.5):
            keys[q] = chance.random()
        if move == 3:
            sides[q] = 1 - sides[q]
        if move >= 2:
            columns[q] = chance.randrange(self.columns)
        return sides, columns, keys

    def _place(self, state: _State) -> tuple[Floats, Floats]:
        sides, columns, keys = state
        centres = np.empty((len(keys), 2))
        centres[:, 0] = self.pitch * columns
        totals, order = np.bincount(sides, self.bands, 2), keys.argsort()
        for side in (0, 1):
            own = order[sides[order] == side]
            bands = self.bands[own] + (totals.max() - totals[side]) / max(len(own), 1)
            centres[own, 1] = bands / 2 - bands.cumsum()
        return centres, 2.0 * sides - 1

    def _obstacles(self, centres: Floats, outward: Floats) -> Floats:
        """Return the rectangles of the ellipses, the fans of arrows and the stacks of boxes."""
        count, wide = len(centres), self.radii[0]
        middles, halves = np.tile(centres, (3, 1)), np.empty((3 * count, 2))
        halves[:count] = self.radii
        halves[count:, 0] = np.concatenate([np.full(count, FAN / 2), (STUB + self.widths) / 2])
        halves[count:, 1] = np.concatenate([self.heights / 3, self.heights / 2])
        middles[count : 2 * count, 0] += outward * (wide + FAN / 2)
        middles[2 * count :, 0] += outward * (wide + FAN + halves[2 * count :, 0])
        return np.concatenate([middles - halves, middles + halves], axis=1)

    def _cost(self, state: _State) -> tuple[float, bool]:
        """Return how poor a placement is, and whether its blocks are clear of each other."""
        centres, outward = self._place(state)
        # A construct on the left must stay left of any that it faces.
        x, y = centres.T
        facing = np.abs(y[:, None] - y) < (self.bands[:, None] + self.bands) / 2 - 0.3
        clashes = (
            facing & (outward[:, None] < outward) & (x - x[:, None] < 1.5 * self.pitch)
        ).sum()
        starts = centres[self.sources]
        steps = centres[self.targets] - starts + 1e-9
        obstacles = self._obstacles(centres, outward)
        enter = (obstacles[:, :2] - _CLEARANCE - starts[:, None]) / steps[:, None]
        leave = (obstacles[:, 2:] + _CLEARANCE - starts[:, None]) / steps[:, None]
        near, far = np.minimum(enter, leave), np.maximum(enter, leave)
        blocked = np.maximum(np.maximum(near[..., 0], near[..., 1]), 0) < np.minimum(
            np.minimum(far[..., 0], far[..., 1]), 1
        )
        turns = steps[:, :1] * (y - starts[:, 1:]) - steps[:, 1:] * (x - starts[:, :1])
        straddles = turns[:, self.sources] * turns[:, self.targets] < 0
        lengths = np.hypot(*steps.T)
        visible = lengths * (1 - 2 / np.hypot(*(steps / self.radii).T))
        against_flow = (
            3 * (steps[:, 0] < -0.1).sum()
            + 1.2 * (steps[:, 0] < 0.1).sum()
            + 0.1 * (steps[:, 1] > 0.1).sum()
            + 0.8 * state[1] @ self._exogenous
        )
        cost = (
            15 * clashes
            + 12 * (blocked & self._foreign).sum()
            + 12 * (visible < _SHORTEST_ARROW).sum()
            + 0.8 * (straddles & straddles.T & self._apart).sum()
            + self.directed * against_flow
            + 0.15 * lengths.sum()
            + 1.5 * np.bincount(state[0], self.bands).max()
        )
        return float(cost), clashes == 0

    def _route(self, edge: int, centres: Floats, obstacles: Floats) -> Floats:
        """Return the straightest curve that passes the obstacles, or that meets the fewest."""
        start, end = centres[self.sources[edge]], centres[self.targets[edge]]
        normal = np.array([[0, -1], [1, 0]]) @ (end - start) / np.hypot(*(end - start))
        curves = []
        for bend in (0, 0.3, -0.3, 0.6, -0.6, 0.9, -0.9, 1.3, -1.3, 1.8, -1.8):
            curve = start + _ALONG * (end - start) + 4 * bend * _ALONG * (1 - _ALONG) * normal
            curves.append(self._trim(self._trim(curve, start)[::-1], end)[::-1])
        return min(curves, key=lambda c: _inside(c, obstacles[self._foreign[edge]]).sum())

    def _trim(self, curve: Floats, centre: Floats) -> Floats:
        """Cut off the start of a curve where it leaves the ellipse."""
        reach = np.hypot(*((curve - centre) / self.radii).T)
        out = max(int(np.argmax(reach > 1)), 1)
        share = (1 - reach[out - 1]) / (reach[out] - reach[out - 1])
        return np.vstack([curve[out - 1] + share * (curve[out] - curve[out - 1]), curve[out:]])


def _inside(points: Floats, rectangles: Floats) -> Any:
    """Return whether each point is in each rectangle."""
    return ((points[:, None] > rectangles[:, :2]) & (points[:, None] < rectangles[:, 2:])).all(
        axis=2
    )


def _place_labels(curves: list[Floats], sizes: Floats, solid: Floats) -> Floats:
    """Slide each label along its arrow, away from shapes, other labels and other arrows."""
    centres = np.array([curve[len(curve) // 2] for curve in curves])
    for _ in range(3):
        for e, curve in enumerate(curves):
            spots, half = curve[len(curve) // 8 : len(curve) - len(curve) // 8], sizes[e] / 2 + 0.02
            others = np.delete(np.hstack([centres - sizes / 2, centres + sizes / 2]), e, axis=0)
            covered = _inside(spots, np.vstack([solid, others]) + np.r_[-half, half]).sum(axis=1)
            lines = np.vstack([np.empty((0, 2)), *curves[:e], *curves[e + 1 :]])
            crossed = _inside(lines, np.hstack([spots - half - 0.08, spots + half + 0.08])).sum(
                axis=0
            )
            off_centre = np.abs(np.linspace(-1, 1, len(spots)))
            centres[e] = spots[np.argmin(1000 * covered + 4 * crossed + off_centre)]
    return centres
