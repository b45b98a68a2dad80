"""The `latentfit` command."""

import click

from .. import __version__
from .demo import demo


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="latentfit")
def main() -> None:
    """Fast, exact partial least squares for spectroscopic calibration."""


main.add_command(demo)
