"""`latentfit demo`: a whole calibration on the spectra that ship with the package."""

import time

import click
import numpy as np

from .. import PLS, _core, cross_validate, datasets, get_num_threads
from .demo_files import files
from .demo_path import path

_MOST_COMPONENTS = 25


@click.group(invoke_without_command=True, short_help="Run an example, or write files to try.")
@click.option(
    "--report",
    type=click.Path(dir_okay=False),
    default="latentfit-demo.html",
    show_default=True,
    help="Where to write the HTML report.",
)
@click.pass_context
def demo(context: click.Context, report: str) -> None:
    """Calibrate water, fat and protein on the Tecator meat spectra, and write a report.

    \b
    Examples:
      latentfit demo
      latentfit demo files meat
      latentfit demo path --report survey.html
    """
    if context.invoked_subcommand:
        return
    from ..analysis import analyze

    data = datasets.tecator()
    train = (data.meta["set"] != "T").to_numpy()
    X, X_test = data.X[train], data.X[~train]
    # Some spectra occur twice, and a copy in the training rows would flatter the errors.
    copies = np.unique(data.X, axis=0, return_inverse=True)[1].ravel()

    click.echo("Meat spectra from a Tecator Infratec Food and Feed Analyzer, 850-1050 nm")
    click.echo(f"{len(X)} training and {len(X_test)} test spectra of {X.shape[1]} channels")
    click.echo(
        f"Leave-one-out over 1 to {_MOST_COMPONENTS} components; identical spectra leave together"
    )
    click.echo("The count is the smallest within one standard error of the best\n")
    click.echo("response (%)  components  RMSECV     Q2  test RMSEP  test R2")
    seconds = 0.0
    for name in ("water", "fat", "protein"):
        values = data.meta[name].to_numpy()
        y, y_test = values[train], values[~train]
        start = time.perf_counter()
        cv = cross_validate(PLS(_MOST_COMPONENTS), X, y, groups=copies[train])
        count = cv.select("one-se")
        model = PLS(count).fit(X, y)
        rmsep = np.sqrt(np.mean((model.predict(X_test) - y_test) ** 2))
        seconds += time.perf_counter() - start
        click.echo(
            f"{name:12}{count:12}{cv.rmsecv[count - 1, 0]:8.3f}{cv.q2[count - 1, 0]:7.3f}"
            f"{rmsep:12.3f}{model.score(X_test, y_test):9.3f}"
        )
    click.echo(
        f"\nValidated, fitted and predicted in {1000 * seconds:.1f} ms "
        f"({_core.instruction_set}, {get_num_threads()} thread(s))"
    )
    responses = data.meta[["water", "fat", "protein"]].set_axis(data.ids)
    analysis = analyze(data.X, responses, 16, select=train, groups=copies, axis=data.axis)
    click.echo(f"Report on one model for all three: {analysis.to_html(report)}")
    click.echo("To try the other commands on these spectra, run: latentfit demo files")


demo.add_command(files)
demo.add_command(path)
