"""The estimators as their papers give them: on the rows, in NumPy, and with no regard for speed."""

import numpy as np


def standardized(x):
    return (x - x.mean(axis=0)) / x.std(axis=0)


def split(frame, model, standardize=True):
    parts = [frame[list(names)].to_numpy(float) for names in model.blocks.values()]
    return [standardized(x) if standardize else x - x.mean(axis=0) for x in parts]


def arrows(model):
    names = model.constructs
    return np.array([[(a, b) in model.paths for b in names] for a in names])


def least_squares(x, y):
    return np.linalg.lstsq(x, y, rcond=None)[0]


def nipals(x, y, k):
    """PLS1 with explicit deflation: coefficients, weights, loadings, scores and y loadings."""
    found = []
    for _ in range(min(k, x.shape[1])):
        w = x.T @ y / np.linalg.norm(x.T @ y)
        t = x @ w
        p, q = x.T @ t / (t @ t), y @ t / (t @ t)
        x, y = x - np.outer(t, p), y - q * t
        found.append((w, p, t, q))
    w, p, t, q = (np.array(part).T for part in zip(*found, strict=True))
    return w @ np.linalg.solve(p.T @ w, q), w, p, t, q


def inner_estimate(scores, q, paths, scheme):
    e = np.corrcoef(scores.T)[q] * (paths[q] | paths[:, q])
    if scheme == "centroid":
        e = np.sign(e)
    elif scheme == "factorial":
        e = e * scores.std(axis=0)
    elif paths[:, q].any():
        e[paths[:, q]] = least_squares(scores[:, paths[:, q]], scores[:, q])
    return scores @ e


def plspm(blocks, paths, modes, scheme):
    """Weights for scores of unit variance, by Wold's procedure."""

    def scaled(q, w):
        by_length = modes[q] == "newA" or type(modes[q]).__name__ == "PLScow"
        return w / (np.linalg.norm(w) if by_length else np.std(blocks[q] @ w))

    weights = [scaled(q, np.ones(x.shape[1])) for q, x in enumerate(blocks)]
    for _ in range(5000):
        before = np.concatenate(weights)
        for q, x in enumerate(blocks):
            scores = np.column_stack([b @ w for b, w in zip(blocks, weights, strict=True)])
            z = inner_estimate(scores, q, paths, scheme)
            if modes[q] in ("A", "newA"):
                weights[q] = scaled(q, x.T @ z)
            else:
                w = least_squares(x, z) if modes[q] == "B" else nipals(x, z, modes[q].k)[0]
                weights[q] = scaled(q, w)
        if np.abs(np.concatenate(weights) - before).max() < 1e-12:
            break
    return [signed(x, w / np.std(x @ w)) for x, w in zip(blocks, weights, strict=True)]


def signed(x, w):
    return w * np.sign(np.sum(standardized(x).T @ (x @ w)))


def shrinkage(x):
    n, p = x.shape
    z = x / x.std(axis=0, ddof=1)
    variances = n / (n - 1) ** 3 * ((z**2).T @ z**2 - (z.T @ z) ** 2 / n)
    off = ~np.eye(p, dtype=bool)
    return np.clip(variances[off].sum() / np.sum(np.corrcoef(z.T)[off] ** 2), 0, 1)


def rgcca(blocks, design, tau, components):
    """Factorial scheme and inertia scaling. Weights and scores are by component, then block."""
    n, found = len(blocks[0]), []
    blocks = [x / np.sqrt(x.var(axis=0).sum()) for x in blocks]
    for _ in range(components):
        taus = [shrinkage(x) if tau == "optimal" else tau for x in blocks]
        metrics = [
            t * np.eye(x.shape[1]) + (1 - t) * x.T @ x / n
            for t, x in zip(taus, blocks, strict=True)
        ]
        inverses = [np.linalg.inv(m) for m in metrics]
        weights = [np.linalg.svd(x, full_matrices=False)[2][0] for x in blocks]
        for _ in range(5000):
            before = np.concatenate(weights)
            for q, x in enumerate(blocks):
                y = np.column_stack([b @ w for b, w in zip(blocks, weights, strict=True)])
                w = inverses[q] @ (x.T @ (y @ (design[q] * (y.T @ y[:, q]))))
                weights[q] = w / np.sqrt(w @ metrics[q] @ w)
            if np.abs(np.concatenate(weights) - before).max() < 1e-12:
                break
        scores = [x @ w for x, w in zip(blocks, weights, strict=True)]
        found.append((weights, scores, taus))
        blocks = [x - np.outer(y, y @ x) / (y @ y) for x, y in zip(blocks, scores, strict=True)]
    return found


def gsca_residual(blocks, weights, paths, reflective):
    """Hwang and Takane's criterion, with the best loadings and paths for these weights."""
    scores = np.column_stack([standardized(x @ w) for x, w in zip(blocks, weights, strict=True)])
    total = 0
    for q, x in enumerate(blocks):
        own, causes = scores[:, [q]], scores[:, paths[:, q]]
        total += np.var(x - reflective[q] * own @ least_squares(own, x), axis=0).sum()
        total += np.var(own - causes @ least_squares(causes, own))
    return total
