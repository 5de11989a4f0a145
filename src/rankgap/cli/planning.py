"""`rankgap gaps` and `rankgap methods`."""

from typing import Annotated

from typer import Option

import rankgap
from rankgap.cli.options import Json, Seed
from rankgap.cli.terminal import show, spinner


def gaps(
    n: Annotated[int, Option("--n", help="Observations.")],
    p: Annotated[int, Option("--p", help="Variables.")],
    noise: Annotated[
        str, Option(help="white, H1 to H4, a law such as 'beta(2,5)', or values such as 0.5,1,2.")
    ] = "white",
    spike: Annotated[float | None, Option(help="The weakest factor's eigenvalue.")] = None,
    replicates: Annotated[int, Option(help="Also simulate this many data sets.")] = 0,
    factors: Annotated[int, Option(help="The number of factors to simulate.")] = 1,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Plan a study: the weakest factor that each criterion finds."""
    with spinner("working"):
        plan = rankgap.gaps(n, p, noise, spike, replicates=replicates, factors=factors, seed=seed)
    show(plan.to_dict() if as_json else plan.page())


def methods(as_json: Json = False) -> None:
    """List what each method assumes, needs and is good for."""
    from rankgap.report.catalogue import Catalogue

    show(Catalogue().rows() if as_json else Catalogue().page())
