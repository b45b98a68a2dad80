"""Runs the benchmarks, and prints Markdown tables. Run it on a quiet machine."""

from __future__ import annotations

import click
import harness

SUITES = [
    "goals",
    "memory",
    "shapes",
    "routes",
    "width",
    "analysis",
    "production",
    "resampling",
    "reading",
    "commands",
    "path",
]


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice(SUITES))
@click.option("--isa", type=click.Choice(["avx2"]), help="Hold latentfit and OpenBLAS to AVX2.")
@click.option("--only", default="", help="Run only jobs whose description contains this.")
@click.option("--count", default=20, help="Random shapes to draw.")
@click.option("--seed", default=0, help="Seed of the random shapes.")
@click.option("--chart", "picture", help="Draw the ratios and goals into this image file.")
def main(
    suites: tuple[str, ...], isa: str | None, only: str, count: int, seed: int, picture: str | None
) -> None:
    """Run SUITES, by default all.

    \b
    goals   the speed goals, beside the fastest peer
    memory  the memory bounds
    shapes  random shapes, beside the fastest peer
    routes  random shapes, on every internal route
    width   other inputs, C, growth, and features without a peer
    analysis  analyze, PCA and PCR
    production  preprocessing and assessment, from Python and C
    resampling  inference, search, classes, transfer and chunks
    reading  files of spectra
    commands  the command line, as whole processes
    path    path models
    """
    harness.prepare(isa)
    import analysis
    import chart
    import commands
    import memory
    import path_models
    import pls
    import production
    import reading
    import resampling
    import routes
    import width

    harness.describe_machine()
    goals = [job for job in pls.GOALS if only in str(job)]
    drawn = [job for job in pls.random_jobs(count, seed) if only in str(job)]
    runners = {
        "goals": lambda: pls.run(goals),
        "memory": lambda: memory.run(goals),
        "shapes": lambda: pls.run(drawn),
        "routes": lambda: routes.run(drawn),
        "width": lambda: width.run(only, seed),
        "analysis": analysis.run,
        "production": production.run,
        "resampling": lambda: resampling.run(only),
        "reading": reading.run,
        "commands": commands.run,
        "path": lambda: path_models.run(only),
    }
    for suite in suites or SUITES:
        print(f"## {suite}\n")
        runners[suite]()
        print()
    harness.print_gaps()
    if picture:
        chart.draw(harness.results, picture)


if __name__ == "__main__":
    main()
