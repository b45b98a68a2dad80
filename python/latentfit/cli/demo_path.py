"""`latentfit demo path`: a whole path analysis of a simulated survey."""

import time
from dataclasses import replace
from pathlib import Path

import click


@click.command()
@click.option(
    "--resamples",
    default=5000,
    show_default=True,
    type=click.IntRange(2, 100_000),
    help="Bootstrap resamples.",
)
@click.option(
    "--report",
    "html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the full report, with the path diagram, to this file.",
)
def path(resamples: int, html: Path | None) -> None:
    """Fit, bootstrap and cross-validate a path model on a simulated survey."""
    from ..path import PLSPM, simulated_survey
    from ..reports import Report

    class Simulated(PLSPM):
        def report(self) -> Report:
            return replace(super().report(), title="PLS-PM path model of a simulated survey")

    survey, model = simulated_survey()
    click.echo(f"Simulated data: {len(survey)} made-up customers, who answer on a 1 to 7 scale")
    click.echo(f"In the simulation, the path from Value to Loyalty is zero\n\n{model}\n")
    start = time.perf_counter()
    fit = Simulated(model).fit(survey)
    fit.bootstrap(resamples)
    fit.cross_validate()
    seconds = time.perf_counter() - start
    click.echo(fit.summary())
    click.echo(
        f"Fitted, resampled {resamples} times and cross-validated in {1000 * seconds:.0f} ms"
    )
    if html is not None:
        try:
            click.echo(f"Wrote {fit.to_html(html)}")
        except OSError as error:
            raise click.ClickException(str(error)) from None
