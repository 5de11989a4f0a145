import pandas as pd
import pytest
import yaml

import rankgap
from samples import factor_data

FAMILY = {"weight": 1, "model": "panel", "n": 40, "p": 12, "r0": [1, 2, 3], "theta": 0.2}
PRIOR = {
    "seed": 1,
    "data_sets": 520,
    "members": 1,
    "network": {"width": 8, "depth": 1, "epochs": 60, "blur": 0.1},
    "left_out": {"data_sets": 520, "network": {"epochs": 1}, "scored_on": 20},
    "views": {"eigenvalues": 1},
    "families": {"white": FAMILY, "serial": FAMILY | {"rho": {"uniform": [0, 0.3]}}},
}


def test_a_prior_of_ones_own_gives_weights_that_auto_can_use(fresh):
    pytest.importorskip("optax")
    fresh.write("config/prior.yaml", yaml.safe_dump(PRIOR))
    assert "draw_examples" not in fresh.pending()
    fresh.run("train")
    table = pd.read_csv(fresh.path / "results/train/left_out.csv").set_index(["kind", "network"])
    assert len(table) == 6
    assert table.loc[("white", "shipped"), "accuracy"] >= 0.8
    own = {"auto": {"weights": fresh.path / "results/train/weights.npz"}}
    x = factor_data(40, 12, 2, strength=60)
    ours, shipped = (rankgap.estimate(x, scale=False, options=o) for o in (own, None))
    assert ours.rank == shipped.rank == 2
    assert ours.probabilities[2] != shipped.probabilities[2]


def test_a_fault_in_the_prior_is_named_before_any_job(fresh):
    pytest.importorskip("optax")
    wrong = PRIOR | {"families": {"white": FAMILY | {"rh0": 0.5}}}
    fresh.write("config/prior.yaml", yaml.safe_dump(wrong))
    assert "rh0 does not apply to model panel" in fresh.call("train").stderr
