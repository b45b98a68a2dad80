"""Shows the library's errors and warnings in the terms of the command line."""

from __future__ import annotations

import io
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

# The library's names for arguments that have another at the command line.
_ALIASES = {"n_components": "components"}
_PHRASES = {
    "header=False": "header=none",
    "resample=True": "resample=",
    "replicates=False": "replicates=none",
    "meta=: ": "",
    "latentfit.io.read_chunks streams": "`latentfit predict` streams",
}
# Text in quotes is the user's, and stays as it is.
_ARGUMENT = re.compile(r"""(?<!\w)('[^'\n]*'|"[^"\n]*")|(?<=[\s(])([a-z_]+)=(?=(['"\w])?)""")
_SUBJECT = re.compile(r"^([a-z_]+)(?:=([^\s:]*)(?= )|(?= (?:must|names|may) ))")


def as_options(message: str, command: click.Command | None) -> str:
    """Return the message with `name=value` as `--name value`, for the command's options."""
    options = [p for p in (command.params if command else []) if isinstance(p, click.Option)]
    flags = {str(option.name): max(option.opts, key=len) for option in options}
    flags |= {name: flags[own] for name, own in _ALIASES.items() if own in flags}
    for phrase, replacement in _PHRASES.items():
        message = message.replace(phrase, replacement)
    if (subject := _SUBJECT.match(message)) and subject[1] in flags:
        message = f"{flags[subject[1]]} {subject[2] or ''}".rstrip() + message[subject.end() :]
    return _ARGUMENT.sub(
        lambda found: flags[found[2]] + " " * bool(found[3]) if found[2] in flags else found[0],
        message,
    )


@contextmanager
def plain_messages(command: Callable[[], click.Command | None]) -> Iterator[None]:
    """Print each warning once as a note, and turn a user's mistake into an error message."""
    shown: set[str] = set()

    def show(message: Warning | str, *_: Any, **__: Any) -> None:
        if (text := str(message)) not in shown:
            shown.add(text)
            click.echo(f"Note: {as_options(text, command())}", err=True)

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = show
        try:
            yield
        except BrokenPipeError:
            raise  # click ends quietly
        except MemoryError:
            raise click.ClickException("there is not enough memory for this") from None
        except OSError as error:
            named = error.filename and error.strerror
            text = f"{error.filename}: {error.strerror}" if named else str(error)
            raise click.ClickException(text) from None
        except (ValueError, OverflowError, ImportError) as error:
            raise click.ClickException(as_options(str(error), command())) from None
