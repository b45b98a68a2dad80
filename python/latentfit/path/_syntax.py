"""Reads and writes lavaan-style model text."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

# A quoted name, an operator, or a name, which may hold single spaces, dots and hyphens.
_TOKEN = re.compile(
    r"""\s*(?:(?P<comment>[#!].*)
    |`(?P<quoted>[^`]+)`
    |(?P<operator>=\s*~|<\s*~|~\s*~|~\*~|~=|~>|:=|==|>=|<=|<->|->|<-|[~+;*:=<>|,()'"`])
    |(?P<name>(?:(?!->)[^~+;*:=<>|,()'"`\#!])+))""",
    re.VERBOSE,
)
_PLAIN = re.compile(r"[^\W\d][\w.]*")
_RELATIONS = ("=~", "<~", "~")
_USAGE = "use =~ for a reflective block, <~ for a formative one and ~ for a regression"
_UNSUPPORTED = {
    "~~": "covariances (~~) are not parameters of a component model; delete the line",
    ":=": "defined parameters (:=) are not needed, since every indirect effect is reported",
    "*": "fixed values and labels (such as 0.5*A or b*A) belong to paths; give the name alone",
    ":": "an interaction (A:B) belongs on the right of ~, and there are no ranges; list each name",
    "==": "a constraint compares a path's label with another label or with a number",
    ",": "join names with +, not with commas",
    "->": "write the outcome first: 'Loyalty ~ Image' is a path from Image to Loyalty",
    "(": "put a name that holds brackets between backticks; modes go in the `modes` argument",
    "`": "a backtick is not closed",
    "'": "give the model's lines alone, without quotes; put unusual names between backticks",
}
_UNSUPPORTED['"'] = _UNSUPPORTED["'"]

_COMPARISONS = ("==", ">", "<", ">=", "<=")

Path = tuple[str, str]
_Token = tuple[str, str]  # ("name" or "operator", text)


@dataclass
class Parsed:
    blocks: dict[str, list[str]] = field(default_factory=dict)
    formative: list[str] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)
    terms: set[str] = field(default_factory=set)
    scales: dict[str, list[str]] = field(default_factory=lambda: {"ordinal": [], "nominal": []})
    levels: dict[str, list[str] | list[float]] = field(default_factory=dict)  # in rising order
    fixed: list[tuple[Path, float]] = field(default_factory=list)
    labels: dict[str, list[Path]] = field(default_factory=dict)
    comparisons: list[tuple[str, str, str]] = field(default_factory=list)  # such as b > 0


def parse(text: str) -> Parsed:
    """Return the blocks and paths. Names in the paths are not checked against the blocks."""
    model = Parsed()
    for number, line, tokens in _statements(text):
        try:
            _add(model, tokens)
        except ValueError as error:
            raise ValueError(f"line {number} of the model, {line.strip()!r}: {error}") from None
    if not model.blocks and not model.paths:
        raise ValueError(f"the model text has no statements; {_USAGE}")
    return model


def quote(name: object) -> str:
    """Return a name as the model text has to spell it."""
    return str(name) if _PLAIN.fullmatch(str(name)) else f"`{name}`"


def _tokens(line: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(line):
        if match["operator"]:
            yield "operator", "".join(match["operator"].split())
        elif name := match["quoted"] or (match["name"] or "").strip():
            yield "name", name


def _statements(text: str) -> list[tuple[int, str, list[_Token]]]:
    """Return each statement with its first line. An operator at either side of a break joins."""
    # Typeset papers and slides have other tildes.
    text = re.sub("[\u223c\u02dc\uff5e]", "~", text).lstrip("\ufeff")
    statements: list[tuple[int, str, list[_Token]]] = []
    current: list[_Token] = []
    for number, line in enumerate(text.splitlines(), 1):
        for position, token in enumerate(_tokens(line)):
            if token == ("operator", ";"):
                current = []
                continue
            if not current or (position == 0 and token[0] == current[-1][0] == "name"):
                current = []
                statements.append((number, line, current))
            current.append(token)
    return statements


def _add(model: Parsed, tokens: list[_Token]) -> None:
    operators = [text for kind, text in tokens if kind == "operator" and text != "+"]
    texts = [text for _, text in tokens]
    if operators == [":"] and texts[0].lower() in model.scales and texts[1] == ":":
        model.scales[texts[0].lower()] += _names(tokens[2:])
        return
    if operators[:2] == [":", "="] and texts[0].lower() == "ordinal":
        _add_levels(model, tokens[2:])
        return
    if len(tokens) == 3 and operators == texts[1:2] and texts[1] in _COMPARISONS:
        if texts[1] != "==" and number_in(texts[2]) != 0:
            raise ValueError("an inequality gives a path its sign, as in b > 0 or b < 0")
        model.comparisons.append((texts[0], texts[1], texts[2]))
        return
    if operators[:1] == ["~"]:
        operators = [operator for operator in operators if operator not in ("*", ":")]
    strange = [operator for operator in operators if operator not in _RELATIONS]
    for operator, reason in _UNSUPPORTED.items():
        if operator in strange:
            raise ValueError(reason)
    if strange or not operators:
        cause = f"{strange[0]!r} is not an operator" if strange else "it has no operator"
        raise ValueError(f"{cause}; {_USAGE}")
    if len(operators) > 1:
        raise ValueError("it runs into another statement; look for a stray + or a missing name")
    operator = operators[0]
    middle = tokens.index(("operator", operator))
    left = _names(tokens[:middle])
    if operator == "~":
        term: list[_Token] = []
        for token in [*tokens[middle + 1 :], ("operator", "+")]:
            if token == ("operator", "+"):
                _add_paths(model, term, left)
                term = []
            else:
                term.append(token)
        return
    right = _names(tokens[middle + 1 :])
    if len(left) > 1:
        raise ValueError(f"{operator} defines one construct at a time")
    if left[0] in model.blocks and (left[0] in model.formative) != (operator == "<~"):
        raise ValueError(f"{left[0]!r} is defined by both =~ and <~; a block has one direction")
    model.blocks.setdefault(left[0], []).extend(right)
    if operator == "<~":
        model.formative.append(left[0])


def _add_levels(model: Parsed, tokens: list[_Token]) -> None:
    """Add `A + B = low < high`."""
    middle = tokens.index(("operator", "="))
    names, listed = tokens[:middle], tokens[middle + 1 :]
    joints = [token if token[0] == "operator" else None for token in listed]
    if joints != [None, ("operator", "<")] * max(len(listed) // 2, 1) + [None]:
        raise ValueError(
            "write the levels as 'ordinal: x = low < middle < high', and put one that holds "
            "punctuation between backticks"
        )
    levels = [text for _, text in listed[::2]]
    numbers = [int(x) if x.is_integer() else x for x in map(number_in, levels) if x is not None]
    for name in _names(names):
        model.scales["ordinal"].append(name)
        model.levels[name] = numbers if len(numbers) == len(levels) else levels


def _add_paths(model: Parsed, term: list[_Token], effects: list[str]) -> None:
    """Add the paths of one term of a regression: A, A:B, 0.5*A or label*A."""
    names, joints = _names(term), "".join(text for _, text in term[1::2])
    if joints not in ("", ":", "*", "*:"):
        raise ValueError("a term is A, or an interaction of two, A:B, after at most one 0.5* or b*")
    modifier = names.pop(0) if "*" in joints else "NA"
    if names in (["0"], ["1"]):
        raise ValueError("scores are centred, so there are no intercepts; delete the term")
    cause = ":".join(names)
    if len(names) > 1:
        model.terms.add(cause)
    paths = [(cause, effect) for effect in effects]
    model.paths += paths
    if (value := number_in(modifier)) is not None:
        model.fixed += [(path, value) for path in paths]
    elif modifier != "NA":
        model.labels.setdefault(modifier, []).extend(paths)


def number_in(text: str) -> float | None:
    try:
        value = float(text.replace("\u2212", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _names(tokens: list[_Token]) -> list[str]:
    kinds = [kind for kind, _ in tokens]
    if kinds != ["name", "operator"] * (len(kinds) // 2) + ["name"]:
        raise ValueError("each side needs one name or more, with a single + between them")
    return [text for _, text in tokens[::2]]
