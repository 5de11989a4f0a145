"""What `estimate` says in the situations where rank estimators mislead."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import rankgap
from rankgap import InputError
from rankgap.simulate.populations import draw_rows
from rankgap.simulate.setting import Setting
from samples import factor_data


def noted(result, text):
    return any(text in note for note in result.notes)


def figure_texts(figure):
    return [text.get_text() for axes in figure.axes for text in axes.texts]


def test_an_answer_at_the_bound_reads_at_least_and_is_not_recommended():
    rng = np.random.default_rng(0)
    x = 2 * rng.standard_normal((300, 1)) + rng.standard_normal((300, 12)) * np.geomspace(
        0.3, 3, 12
    )
    result = rankgap.estimate(x)
    assert (result.rank, result.ranks["pc2"]) == (1, 6)
    assert {"pc2", "gic"} <= set(result.at_bound)
    assert "at least 6" in repr(result)
    assert "at least 6" in figure_texts(result.plot())


def test_auto_raises_its_own_bound():
    result = rankgap.estimate(factor_data(300, 80, 9, strength=20), max_rank=4)
    assert (result.rank, result.ranks["gic"]) == (9, 4)
    assert "auto" not in result.at_bound
    assert noted(result, "more than max_rank")


def test_pure_noise_gives_0_and_marks_the_methods_that_cannot():
    result = rankgap.estimate(factor_data(strength=0))
    frame = result.to_frame().set_index("method")
    assert result.rank == frame.loc["gic", "rank"] == 0
    assert set(frame.index[frame["caution"] == "cannot return 0"]) == {"er", "gr", "on"}
    assert repr(result).startswith("0 factors")
    assert "0" in figure_texts(result.plot())


def test_one_reason_and_the_assumptions_that_fail():
    setting = Setting(400, 100, 3, model="factor", lambda_r0=20.0, column_correlation=0.6)
    result = rankgap.estimate(draw_rows(setting, 0, 0))
    assert result.rank == 3 < result.ranks["minka"]
    assert result.reason.startswith("3 eigenvalues stand above the noise edge")
    assert "white noise" in result.advice.failed_assumptions["minka"]
    assert result.diagnosis["aic"].outcome == "overcount"


def test_units_do_not_matter_by_default_and_the_result_says_so():
    x, names = factor_data(), ["auto", "ic2", "gic", "parallel"]
    mixed = x * np.geomspace(1, 1e6, x.shape[1])
    result = rankgap.estimate(mixed, methods=names)
    assert result.ranks == rankgap.estimate(x, methods=names).ranks
    assert result.scaled
    assert noted(result, "standardised")
    assert "ic2" in rankgap.estimate(mixed, scale=False).at_bound


def test_a_given_noise_level_is_in_the_datas_units():
    result = rankgap.estimate(10 * factor_data(), options={"pc1": {"noise": 100.0}})
    assert (result.ranks["pc1"], result.scaled) == (3, False)


def test_a_dominant_factor_is_shown_and_hides_no_other():
    result = rankgap.estimate(draw_rows(Setting(300, 80, 4, lambda_r0=6.0, lambda_1=500.0), 0, 0))
    assert (result.rank, result.ranks["er"]) == (4, 1)
    assert noted(result, "One factor dominates")
    assert "dominant" in result.advice.failed_assumptions["er"]


def test_counts_with_uneven_depth_are_noticed():
    result = rankgap.estimate(draw_rows(Setting(80, 300, 3, model="counts", depth=1.0), 0, 0))
    assert result.rank == 3
    assert noted(result, "dyson")
    assert not noted(rankgap.estimate(factor_data()), "counts")


def test_yes_no_items_give_no_false_rejection():
    items = draw_rows(Setting(500, 60, 3, model="survey", categories=2, skew=1.0), 0, 0)
    assert rankgap.lrt(items, k=3, assume_normal=True).pvalue < 0.05
    test = rankgap.lrt(items, k=3)
    assert test.pvalue > 0.05 or "normal" in test.reason


def test_the_seed_is_fixed_and_a_borderline_case_is_called_so():
    x = factor_data()
    first, second = (rankgap.estimate(x, methods=["parallel"]) for _ in range(2))
    assert np.array_equal(
        first.evidence["parallel"].threshold, second.evidence["parallel"].threshold
    )
    assert first.to_dict()["seed"] == 0
    assert noted(first, "100 draws")
    weak = [rankgap.estimate(factor_data(k=1, strength=s)) for s in np.arange(0.6, 1.6, 0.1)]
    assert any("borderline" in r.reason and r.plausible == (0, 1) for r in weak)


def test_table_plot_and_json_come_from_one_result():
    result = rankgap.estimate(factor_data())
    ranks = list(result.ranks.values())
    assert list(result.to_frame()["rank"]) == ranks
    assert [int(text.removeprefix("at least ")) for text in figure_texts(result.plot())] == ranks
    assert json.loads(json.dumps(result.to_dict()))["ranks"] == result.ranks


def test_the_default_set_is_the_cheap_methods():
    x = factor_data(100, 20)
    extra = set(rankgap.estimate(x, methods="all").ranks) - set(rankgap.estimate(x).ranks)
    slow = {"bema", "lrt", "parallel_fa", "hull", "ega", "signflip", "dyson"}
    assert extra == {"ed_one_pass", "dpa_thinned", *slow}
    assert "map" not in rankgap.estimate(factor_data(300, 200)).ranks


def test_the_recommendation_stands_when_other_methods_are_asked_for():
    result = pickle.loads(pickle.dumps(rankgap.estimate(factor_data(), methods=["ER", "er"])))
    assert (list(result.ranks), result.rank) == (["er"], 3)


def test_column_names_stay_text_in_a_notebook():
    frame = pd.DataFrame(factor_data(50, 6)).assign(**{"<script>": 1.0})
    html = rankgap.estimate(frame)._repr_html_()
    assert "&lt;script&gt;" in html
    assert "<script>" not in html


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"methods": ["ic4"]}, "unknown method 'ic4'"),
        ({"max_rank": 0}, "max_rank is 0"),
        ({"max_rank": 2.5}, "whole number"),
        ({"seed": -1}, "seed is -1"),
        ({"options": {"pc1": {"nois": 1}}}, "no option 'nois'"),
        ({"options": {"pc1": {"noise": -1}}}, "positive number"),
        ({"options": {"noise": 1}}, "under a method"),
        ({"cov": np.eye(3)}, "exactly one"),
        ({"n": 100}, "must be square"),
    ],
)
def test_a_bad_request_gets_one_line(keywords, message):
    with pytest.raises(InputError, match=message) as caught:
        rankgap.estimate(factor_data(), **keywords)
    assert "\n" not in str(caught.value)
