"""The `latentfit` command.

Command NAME is the function NAME of the module NAME, imported only when it is needed. A command
imports pandas and SciPy inside its function, so that `--help` and `predict` start quickly. It
reports a user's mistake by raising ValueError or OSError, and a doubt by a warning.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any

import click

from .. import __version__
from ._messages import plain_messages

COMMANDS = (
    "demo",
    "inspect",
    "fit",
    "classify",
    "regress",
    "validate",
    "predict",
    "transfer",
    "export",
    "path",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f".{cmd_name}", __name__), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        with plain_messages(lambda: self.get_command(ctx, ctx.invoked_subcommand or "")):
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="latentfit")
def main() -> None:
    """Fast, exact partial least squares for spectroscopic calibration.

    \b
    Examples:
      latentfit demo files meat
      latentfit fit meat/spectra.csv --reference meat/lab.csv --y fat
      latentfit predict fat.lfm meat/new.csv -o results.csv

    \b
    Exit status:
      0  done
      1  the work could not be done
      2  the command line is wrong
      3  done, but some spectra are flagged
      4  done, but a validation test failed
    """
