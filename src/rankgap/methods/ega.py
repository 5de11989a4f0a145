"""Exploratory graph analysis: factors as communities in a network of partial correlations."""

import random
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from rankgap.core.notes import Note
from rankgap.core.selection import Selection
from rankgap.core.spectrum import Needs, Spectrum
from rankgap.core.words import counted
from rankgap.errors import CannotAnswer, InputError
from rankgap.methods.registry import method

MAX_COLUMNS = 200  # the path of networks takes seconds at this size


class Communities(Note):
    """The sizes of the communities, and how many variables belong to none."""

    sizes: tuple[int, ...]
    alone: int

    def __str__(self) -> str:
        if not self.sizes:
            return "the network has no communities"
        rest = f"; {counted(self.alone, 'variable')} in none" if self.alone else ""
        return f"variables in each community: {', '.join(map(str, self.sizes))}{rest}"


@method(
    "ega",
    needs=Needs.COVARIANCE,
    question="common",
    searches=False,
    assumes="each variable belongs to one factor; more observations than variables",
    good_for="questionnaires with correlated factors or many respondents",
)
def exploratory_graph(
    spectrum: Spectrum, max_rank: int, *, gamma: float = 0.5, seed: int = 0
) -> Selection:
    """Communities in the graphical lasso's network, as EGAnet finds them (Golino and others, 2020).

    The answer is 1 if Louvain's algorithm finds one community in the correlations themselves.
    Otherwise Walktrap searches the network that the extended BIC, with weight `gamma`, chooses.
    A variable on its own is no community.
    """
    if not (isinstance(gamma, Real) and 0 <= gamma <= 1):
        raise InputError(f"gamma is {gamma!r}; give a number from 0 to 1")
    if spectrum.p > MAX_COLUMNS:
        raise CannotAnswer(f"would take too long with more than {MAX_COLUMNS} variables")
    correlation = spectrum.correlation.covariance
    if spectrum.correlation.nonzero < spectrum.p:
        raise CannotAnswer("needs a correlation matrix that is not singular")
    try:
        import igraph
    except ImportError:
        raise CannotAnswer("needs igraph; install rankgap with its 'ega' extra") from None
    from rankgap.factor.network import partial_correlations

    def graph(weights: Any) -> Any:
        edges = np.argwhere(np.triu(weights, 1))
        strengths = np.abs(weights[tuple(edges.T)]).tolist()
        return igraph.Graph(spectrum.p, edges.tolist(), edge_attrs={"weight": strengths})

    igraph.set_random_number_generator(random.Random(seed))
    try:
        groups = graph(correlation).community_multilevel("weight")
    finally:
        igraph.set_random_number_generator(random)
    if len(groups) > 1:
        network = graph(partial_correlations(correlation, spectrum.n, gamma))
        groups = network.community_walktrap("weight").as_clustering()
    sizes = sorted(groups.sizes(), reverse=True)
    kept = tuple(size for size in sizes if size > 1)
    # The evidence is each community's size, against the single variable that it must exceed.
    answer = Selection.leading_run(np.array(sizes[:max_rank], dtype=float), 1.0)
    return replace(answer, notes=(Communities(kept, len(sizes) - len(kept)),))
