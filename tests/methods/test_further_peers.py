"""The ranks that other tools printed for the public data sets."""

import re

import pandas as pd
import pytest

from rankgap.core.spectrum import CovarianceSpectrum, RowsSpectrum
from rankgap.methods.registry import find

PEERS = {
    "Minka": "minka",
    "GavishDonoho": "gavish_donoho",
    "ScreeNOT": "screenot",
    "EKC": "ekc",
    "MAP": "map",
}


@pytest.mark.parametrize(
    "dataset", ["fred_md", "fred_qd", "nci60", "holzinger9", "harman74_cor_n145"]
)
def test_ranks_match(real, dataset):
    data = pd.read_csv(real / f"{dataset}.csv").to_numpy()
    centred = CovarianceSpectrum(data, 145) if "_cor_" in dataset else RowsSpectrum.of(data)
    answers = pd.read_csv(real / "peer_answers.csv")
    answers = answers[(answers.dataset == dataset) & answers.method.isin(PEERS)]
    assert len(answers) > 0
    for row in answers.itertuples():
        bound = re.search(r"(?:^k|R,n)=(\d+)", row.arguments)
        spectrum = centred if row.preprocessing == "centred" else centred.correlation
        answer = find(PEERS[row.method]).select(spectrum, bound and int(bound[1]))
        # Unscaled FRED-QD has eigenvalues below a Gram matrix's precision, which lower the bound.
        assert answer.rank == min(row.value, answer.bound), row
        assert row.value <= answer.bound or spectrum.nonzero < len(spectrum.values), row
