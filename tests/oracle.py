"""Textbook NIPALS with explicit deflation, in extended precision. The tests' oracle."""

from types import SimpleNamespace

import numpy as np

EXTENDED = np.longdouble


def leading_left_vector(S):
    """Double precision gives the start, and first-order corrections give the remaining digits."""
    if S.shape[1] == 1:
        return S[:, 0] / np.sqrt((S**2).sum())
    S = S / np.abs(S).max()
    M = S.T @ S
    values, vectors = np.linalg.eigh(M.astype(float))
    v, others = vectors[:, -1].astype(EXTENDED), vectors[:, :-1]
    for _ in range(3):
        value = v @ M @ v / (v @ v)
        v = v + others @ (others.T @ (M @ v - value * v) / (value - values[:-1]))
    w = S @ v
    return w / np.sqrt(w @ w)


def standardize(A, weights, scaled):
    """Return the function that centres and scales rows as A's are, with A's mean and divisor."""
    first = A[np.argmax(weights > 0)]
    offset = weights @ (A - first) / weights.sum()
    dof = weights.sum() - min(1, weights[weights > 0].mean())
    sd = np.sqrt(weights @ (A - first - offset) ** 2 / dof)
    divisor = np.where(sd > 0, sd, 1) if scaled else np.ones_like(sd)
    return lambda rows: (rows - first - offset) / divisor * (sd > 0), first + offset, divisor


def nipals(X, Y, components, scale, weights=None):
    X = np.asarray(X, EXTENDED)
    Y = np.asarray(Y, EXTENDED).reshape(len(X), -1)
    weights = np.ones(len(X), EXTENDED) if weights is None else np.asarray(weights, EXTENDED)
    to_z, _, x_divisor = standardize(X, weights, scale in (True, "x"))
    to_f, y_mean, y_divisor = standardize(Y, weights, scale is True)
    E, F = to_z(X), to_f(Y)
    parts = []
    for _ in range(components):
        w = leading_left_vector(E.T @ (weights[:, None] * F))
        t = E @ w
        tt = weights @ t**2
        p, q = E.T @ (weights * t) / tt, F.T @ (weights * t) / tt
        E, F = E - np.outer(t, p), F - np.outer(t, q)
        parts.append((w, t, p, q))
    W, T, P, Q = (np.column_stack(part) for part in zip(*parts, strict=True))

    def predict(rows):
        """(components, rows, responses), by deflating the new rows."""
        left, total, result = to_z(np.asarray(rows, EXTENDED)), y_mean, []
        for w, _, p, q in parts:
            t = left @ w
            left = left - np.outer(t, p)
            total = total + np.outer(t, q * y_divisor)
            result.append(total)
        return np.array(result)

    return SimpleNamespace(W=W, T=T, P=P, Q=Q, predict=predict, x_divisor=x_divisor)


def refits(X, Y, components, scale, tests, weights=None):
    """Predictions from a fresh fit without each list of rows; NaN for rows in no list."""
    Y = np.asarray(Y).reshape(len(X), -1)
    result = np.full((components, *Y.shape), np.nan, EXTENDED)
    for test in tests:
        train = np.delete(np.arange(len(X)), test)
        w = None if weights is None else weights[train]
        result[:, test] = nipals(X[train], Y[train], components, scale, w).predict(X[test])
    return result


def error_in_sd(found, expected, Y):
    """The largest difference over sd(y), on the rows where `expected` is not NaN."""
    sd = np.asarray(Y, float).reshape(len(Y), -1).std(axis=0, ddof=1)
    known = ~np.isnan(expected)
    return float((np.abs(found - expected) / sd)[known].max())


def nipals_with_gaps(X, Y, components, scale):
    """Sums run over the cells that are not NaN. Returns what `nipals` calls predict."""

    def slopes(A, v):
        return np.nansum(A * v, axis=1) / (~np.isnan(A) * v**2).sum(axis=1).clip(1e-300)

    x_mean, y_mean = np.nanmean(X, axis=0), np.nanmean(Y, axis=0)
    x_sd = np.nanstd(X, axis=0, ddof=1) if scale else 1
    y_sd = np.nanstd(Y, axis=0, ddof=1) if scale is True else 1
    E, F, parts = (X - x_mean) / x_sd, (Y - y_mean) / y_sd, []
    for _ in range(components):
        u = np.nan_to_num(F[:, np.nansum(F**2, axis=0).argmax()])
        for _ in range(1 if F.shape[1] == 1 else 1000):
            w = slopes(E.T, u)
            w /= np.linalg.norm(w)
            t = slopes(E, w)
            q = slopes(F.T, t)
            u = slopes(F, q)
        p = slopes(E.T, t)
        E, F = E - np.outer(t, p), F - np.outer(t, q)
        parts.append((w, p, q))

    def predict(rows):
        left, steps = (rows - x_mean) / x_sd, []
        for w, p, q in parts:
            t = slopes(left, w)
            left = left - np.outer(t, p)
            steps.append(np.outer(t, q * y_sd))
        return y_mean + np.cumsum(steps, axis=0)

    return predict
