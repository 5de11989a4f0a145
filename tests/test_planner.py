import pytest

import rankgap
from rankgap import InputError


def test_the_papers_first_setting():
    plan = rankgap.gaps(1000, 250, "H1", spike=2, replicates=40, factors=5)
    verdicts = {name: plan.methods[name].verdict for name in ("aic", "bic", "gic", "pc3")}
    assert verdicts == {"aic": "overcount", "bic": "right", "gic": "right", "pc3": "undercount"}
    assert plan.methods["aic"].weakest_spike is None
    assert plan.methods["aic"].accuracy == plan.methods["pc3"].accuracy == 0
    assert min(plan.methods["gic"].accuracy, plan.methods["auto"].accuracy) > 0.9


@pytest.mark.parametrize("name", ["aic", "bic", "gic", "ic2"])
def test_n_needed_is_the_first_that_works(name):
    needed = rankgap.gaps(100, 200, spike=9).methods[name].n_needed
    assert rankgap.gaps(needed, 200, spike=9).methods[name].verdict == "right"
    assert rankgap.gaps(needed - 1, 200, spike=9).methods[name].verdict != "right"


@pytest.mark.parametrize(
    ("noise", "same"),
    [("h1", "Beta(3, 3)"), ("white", 1), ("0.5, 2", [0.5, 2]), ({"atoms": [0.5, 2]}, "2 0.5")],
)
def test_spellings_of_a_noise_law(noise, same):
    assert rankgap.gaps(90, 30, noise).noise_edge == pytest.approx(
        rankgap.gaps(90, 30, same).noise_edge
    )


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"noise": "expon"}, "bounded"),
        ({"noise": "-1, 2"}, "negative"),
        ({"spike": -1}, "positive"),
        ({"replicates": 10}, "needs a spike"),
    ],
)
def test_bad_plans_are_refused(keywords, message):
    with pytest.raises(InputError, match=message):
        rankgap.gaps(90, 30, **keywords)
