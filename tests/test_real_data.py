"""Public data sets, and what other tools answer on them."""

import re

import numpy as np
import pandas as pd
import pytest

import rankgap

PANELS = ["fred_md", "fred_md_full", "fred_qd", "nci60"]


def test_the_papers_estimators_match_other_tools(real):
    peers = pd.read_csv(real / "peer_answers.csv")
    peers = peers[peers["method"].str.fullmatch(r"[PI]C\d|ER|GR|GIC|DPA")]
    different = []
    for (name, scaling, arguments), rows in peers.groupby(
        ["dataset", "preprocessing", "arguments"]
    ):
        bound = re.search(r"(?:kmax=|r=1\.\.)(\d+)", arguments)
        result = rankgap.estimate(
            pd.read_csv(real / f"{name}.csv"),
            methods=rows["method"],
            scale=scaling == "standardised",
            max_rank=bound and int(bound[1]),
        )
        for method, value in zip(rows["method"], rows["value"], strict=True):
            if result.ranks[method.lower()] != value:
                different.append((name, scaling, arguments, method, result.ranks[method.lower()]))
    assert len(peers) > 100
    assert different == []


def test_the_classic_test_batteries(real):
    assert rankgap.estimate(rankgap.read_table(real / "holzinger9.csv")).rank == 3
    assert rankgap.estimate(cov=pd.read_csv(real / "harman74_cor_n145.csv"), n=145).rank in (4, 5)


@pytest.mark.parametrize("name", PANELS)
def test_subsamples_mostly_stay_in_the_plausible_range(real, name):
    x, rng = pd.read_csv(real / f"{name}.csv").to_numpy(), np.random.default_rng(0)
    result = rankgap.estimate(x)
    assert result.n == len(x)
    assert 0 < result.rank < 2 * np.sqrt(min(x.shape)) - 1
    parts = (x[np.sort(rng.permutation(len(x))[: int(0.8 * len(x))])] for _ in range(15))
    ranks = np.array([rankgap.estimate(part, methods=["auto"]).rank for part in parts])
    assert np.mean((result.plausible[0] <= ranks) & (ranks <= result.plausible[1])) > 0.5


def test_data_with_a_designed_number_of_factors(real):
    right = held = 0
    index = pd.read_csv(real / "known/index.csv", dtype={"accepted": str})
    for own in index.itertuples():
        n = None if np.isnan(own.n_for_matrix) else int(own.n_for_matrix)
        table = rankgap.read_table(real / "known" / own.file, square=n is not None)
        result = rankgap.estimate(table, n=n, methods=["auto"])
        accepted, (low, high) = set(map(int, own.accepted.split("|"))), result.plausible
        right += result.rank in accepted
        held += any(low <= number <= high for number in accepted)
    assert right >= 18
    assert held >= 22


def test_the_answer_on_a_macroeconomic_panel_is_steady(real):
    x = rankgap.read_table(real / "fred_md.csv").values
    assert 5 <= rankgap.estimate(x).rank <= 10
    ranks = [rankgap.estimate(x[i : i + 120], methods=["auto"]).rank for i in range(601)]
    assert np.sum(np.abs(np.diff(ranks)) >= 3) <= 10
