"""Columns of a data frame, by name or as expressions such as ``log10(tyrosine)``.

simpleeval walks the syntax tree. It is given arithmetic, comparisons and a few functions, and no
attributes, subscripts or other calls, so an expression cannot run code.
"""

from __future__ import annotations

import ast
import difflib
import operator
import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import simpleeval

from ._labels import column_key, listing

_LONGEST = 2000
_PIECES = re.compile(
    r"""`([^`]*)`|("[^"]*"|'[^']*')|(\^)|(&+|\|+|\b(?i:and|or|not|in)\b)|(<>)|(?<![<>=!])=(?!=)"""
)


def _numeric(function: Callable[..., Any]) -> Callable[..., Any]:
    # Floats only: no text is repeated, and no integer grows without bound.
    return lambda *values: function(*(np.asarray(v, dtype=np.float64) for v in values))


_FUNCTIONS = {
    name: lambda value, function=function: _numeric(function)(value)
    for name, function in {
        "abs": np.abs, "exp": np.exp, "ln": np.log, "log": np.log, "log2": np.log2,
        "log10": np.log10, "sqrt": np.sqrt, "sin": np.sin, "cos": np.cos,
    }.items()
}  # fmt: skip
_ARITHMETIC: dict[type, Any] = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide,
    ast.Pow: np.power, ast.Mod: np.mod, ast.USub: np.negative, ast.UAdd: np.positive,
    ast.Not: lambda condition: 1 - np.abs(np.sign(condition)),
}  # fmt: skip
_COMPARISONS: dict[type, Any] = {
    ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le,
    ast.Gt: operator.gt, ast.GtE: operator.ge,
    ast.In: np.isin, ast.NotIn: lambda a, b: ~np.isin(a, b),
}  # fmt: skip


class Columns:
    """Looks up and computes columns, and remembers which of the frame's it has `used`."""

    def __init__(self, frame: Any) -> None:
        if not hasattr(type(frame), "columns"):
            raise TypeError(f"column names need a data frame, got {type(frame).__name__}")
        self.frame: pd.DataFrame = as_pandas(frame)
        self.used: set[int] = set()
        self._positions: dict[Any, list[int]] = {}
        for j, name in enumerate(self.frame.columns.tolist()):
            self._positions.setdefault(column_key(name), []).append(j)

    def table(self, terms: Any) -> pd.DataFrame:
        """Return a column per term: a name, an expression, or a range "first:last" of columns."""
        parts: list[Any] = []
        run: list[int] = []
        for term in [terms] if isinstance(terms, (str, int, float)) else terms:
            positions = self._lookup(term)
            run += positions
            if not positions:
                parts += [self.frame.iloc[:, run], self._evaluate(str(term)).to_frame(term)]
                run = []
        self.used.update(run)
        table = self.frame.iloc[:, run]
        return pd.concat([*parts, table], axis=1) if parts else table

    def column(self, term: Any) -> pd.Series[Any]:
        table = self.table(term)
        if table.shape[1] != 1:
            raise ValueError(f"{term!r} must be one column, but it is {table.shape[1]}")
        return table.iloc[:, 0]

    def _lookup(self, term: Any) -> list[int]:
        """Return the columns that a name or range stands for; none for an expression."""
        if column_key(term) in self._positions or not isinstance(term, str):
            return [self._position(term)]
        ends = [end.strip(" `") for end in term.split(":")]
        if len(ends) != 2 or set("'\"") & set(term):
            return []
        keys = list(map(column_key, ends))
        if all(isinstance(key, float) for key in keys):
            numbers = [key for key in self._positions if isinstance(key, float)]
            if within := [key for key in numbers if min(keys) <= key <= max(keys)]:
                return list(map(self._position, within))
        first, last = sorted(map(self._position, ends))
        return [self._position(name) for name in self.frame.columns[first : last + 1]]

    def _position(self, name: Any) -> int:
        found = self._positions.get(column_key(name), [])
        if not found and isinstance(name, str):
            # Python rewrites some letters of a name, such as the micro sign.
            found = [
                j
                for j, own in enumerate(self.frame.columns)
                if unicodedata.normalize("NFKC", str(own)) == name
            ]
        if len(found) > 1:
            raise ValueError(f"the data has {len(found)} columns named {name!r}")
        if not found:
            names = {str(column).lower(): column for column in self.frame.columns}
            close = difflib.get_close_matches(str(name).lower(), names, n=1)
            hint = (
                f"did you mean {names[close[0]]!r}?"
                if close
                else f"it has {listing(list(names.values()))}"
            )
            raise ValueError(f"the data has no column {name!r}; {hint}")
        self.used.add(found[0])
        return found[0]

    def _evaluate(self, expression: str) -> pd.Series[Any]:
        if len(expression) > _LONGEST:
            raise ValueError(f"an expression may have {_LONGEST} characters, got {len(expression)}")
        quoted: dict[str, str] = {}
        missing = np.zeros(len(self.frame), dtype=bool)

        def translate(match: re.Match[str]) -> str:
            name, text, power, logic, unequal = match.groups()
            if name is not None:
                quoted[key := f"_quoted{len(quoted)}_"] = name
                return key
            if logic:
                return {"&": " and ", "|": " or "}.get(logic[0], logic.lower())
            return text or ("**" if power else "!=" if unequal else "==")

        def column(node: ast.Name) -> Any:
            values = self.frame.iloc[:, self._position(quoted.get(node.id, node.id))]
            missing[values.isna().to_numpy()] = True
            if pd.api.types.is_numeric_dtype(values):
                return values.to_numpy(dtype=np.float64, na_value=np.nan)
            return values.array if values.dtype.kind == "M" else values.to_numpy(dtype=object)

        try:
            tree = ast.parse(_PIECES.sub(translate, expression).strip(), mode="eval")
            with np.errstate(all="ignore"):
                result = _Evaluator(column, len(self.frame)).eval(expression, tree.body)
        except (
            SyntaxError,
            TypeError,
            ArithmeticError,
            RecursionError,
            simpleeval.InvalidExpression,
        ):
            raise ValueError(
                f"{expression!r} is neither a column nor a valid expression. Expressions take "
                f"+ - * / ^, comparisons, and {', '.join(_FUNCTIONS)}; put a name with spaces or "
                "signs in `backticks`."
            ) from None
        except ValueError as error:
            raise ValueError(f"in {expression!r}: {error}") from None
        if np.shape(result) != missing.shape:
            raise ValueError(f"the data has no column {expression!r}")
        series = pd.Series(result, index=self.frame.index)
        if series.dtype.kind == "f" and (undefined := ~np.isfinite(result) & ~missing).any():
            rows = listing(self.frame.index[undefined].tolist())
            raise ValueError(f"{expression!r} is infinite or undefined in rows {rows}")
        return series


class _Evaluator(simpleeval.SimpleEval):  # type: ignore[misc]
    """Works on whole columns, so that `and`, `or` and chained comparisons act row by row."""

    nodes: dict[Any, Any]

    def __init__(self, column: Callable[[ast.Name], Any], n_rows: int) -> None:
        rows = np.arange(n_rows)
        super().__init__(
            {kind: _numeric(function) for kind, function in _ARITHMETIC.items()},
            _FUNCTIONS | {"first": lambda k: rows < k, "last": lambda k: rows >= n_rows - k},
        )
        kept: dict[Any, Any] = {
            kind: self.nodes[kind] for kind in (ast.Constant, ast.UnaryOp, ast.BinOp)
        }
        self.nodes = {
            **kept,
            ast.Name: column,
            ast.Call: self._call,
            ast.BoolOp: self._logic,
            ast.Compare: self._compare,
            **dict.fromkeys((ast.List, ast.Tuple), lambda node: list(map(self._eval, node.elts))),
        }

    def _call(self, node: ast.Call) -> Any:
        if not isinstance(node.func, ast.Name) or node.keywords:
            raise SyntaxError
        node.func.id = node.func.id.lower()
        return self._eval_call(node)

    def _logic(self, node: ast.BoolOp) -> Any:
        # Conditions are 1, 0 or NaN. One that settles the answer outweighs a missing one.
        values = np.array(np.broadcast_arrays(*map(self._eval, node.values)), dtype=np.float64)
        return (
            _all(values) if isinstance(node.op, ast.And) else 1 - _all(1 - np.abs(np.sign(values)))
        )

    def _compare(self, node: ast.Compare) -> Any:
        values, results = list(map(self._eval, [node.left, *node.comparators])), []
        for kind, left, right in zip(node.ops, values, values[1:], strict=False):
            if type(kind) not in _COMPARISONS:
                raise SyntaxError
            if {_kind_of(left), _kind_of(right)} == {"number", "text"}:
                raise ValueError("it compares numbers with text")
            unknown = pd.isna(left) if isinstance(right, list) else pd.isna(left) | pd.isna(right)
            left, right = (
                np.where(pd.isna(v), "", v) if getattr(v, "dtype", "") == "O" else v
                for v in (left, right)
            )
            results.append(np.where(unknown, np.nan, _COMPARISONS[type(kind)](left, right)))
        return _all(np.array(np.broadcast_arrays(*results)))


def _all(conditions: Any) -> Any:
    return np.where((conditions == 0).any(axis=0), 0.0, np.abs(np.sign(conditions)).min(axis=0))


def _kind_of(value: Any) -> str:
    kind = value.dtype.kind if hasattr(value, "dtype") else np.asarray(value).dtype.kind
    return "number" if kind in "biuf" else "date" if kind == "M" else "text"


def as_pandas(frame: Any) -> pd.DataFrame:
    """Return a pandas or polars frame as pandas, without needing pyarrow."""
    if isinstance(frame, pd.DataFrame):
        return frame
    return pd.DataFrame({name: frame[name].to_numpy() for name in frame.columns})
