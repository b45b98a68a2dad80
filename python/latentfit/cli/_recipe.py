"""Recipes: a command's options as TOML. Any command gets them from `recipe_options`."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import click

from .._files import replacing
from .._labels import listing
from ..io._text import open_text
from ._options import INPUT, output_option, together

_NOT_KEPT = ("recipe", "save_recipe", "as_json")


def _parameters(context: click.Context) -> dict[str, click.Parameter]:
    """Return the command's parameters by their keys, which are their long options."""
    kept = [p for p in context.command.params if p.name not in _NOT_KEPT]
    return {max(p.opts, key=len).lstrip("-"): p for p in kept}


def _load(context: click.Context, _: click.Parameter, name: str | None) -> str | None:
    """Make the recipe's values the defaults, so that the command line overrides them."""
    if name is None:
        return None
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    try:
        with open_text(Path(name), None) as file:
            entries = tomllib.loads(file.read())
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise click.BadParameter(f"{name} is not TOML: {error}") from None
    parameters, defaults = _parameters(context), {}
    for key, value in entries.items():
        if (parameter := parameters.get(key.replace("_", "-"))) is None:
            keys = listing(list(parameters), 100)
            raise click.BadParameter(f"{name} has the unknown key {key!r}; the keys are {keys}")
        several = parameter.multiple or parameter.nargs == -1
        items = value if several and isinstance(value, list) else [value]
        if any(isinstance(item, (list, dict)) for item in items):
            wanted = "a value or a list of values" if several else "a single value"
            raise click.BadParameter(f"in {name}, {key} must be {wanted}")
        # As text, a value is checked just as if it had been typed.
        texts = list(map(str, items))
        if isinstance(parameter.type, click.Path):
            texts = [str(Path(name).parent / os.path.expanduser(text)) for text in texts]
        defaults[str(parameter.name)] = texts if several else texts[0]
    context.default_map = defaults
    return name


recipe_options = together(
    click.option(
        "--recipe",
        type=INPUT,
        is_eager=True,
        callback=_load,
        help="Take options from this TOML file. Those typed here override it.",
    ),
    output_option("--save-recipe", help="Write this run's options as a recipe."),
)


def recipe_text(folder: Path = Path()) -> str:
    """Return the options that the running command was given, with paths relative to `folder`."""
    import tomli_w

    context, entries = click.get_current_context(), {}
    for key, parameter in _parameters(context).items():
        name = str(parameter.name)
        source = context.get_parameter_source(name)
        if source is not click.core.ParameterSource.DEFAULT:
            value = context.params[name]
            items = list(value) if isinstance(value, tuple) else [value]
            if isinstance(parameter.type, click.Path):
                items = [_from_folder(item, folder) for item in items]
            entries[key] = items[0] if len(items) == 1 else items
    return tomli_w.dumps(entries)


def save_recipe(path: Path) -> None:
    """Write the running command's recipe."""
    with replacing(path) as file:
        file.write(recipe_text(path.parent).encode())


def _from_folder(name: str | Path, folder: Path) -> str:
    path = Path(name).expanduser()
    if not path.is_absolute() and folder.resolve().drive == Path.cwd().drive:
        return Path(os.path.relpath(path, folder.resolve())).as_posix()
    return path.absolute().as_posix()
