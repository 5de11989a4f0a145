"""What `estimate` says in the situations where rank estimators mislead."""

import json
import pickle
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pandas as pd
import pytest

import rankgap
from rankgap import InputError
from rankgap.pipeline import Request, recommend, replicate_ranks
from rankgap.prepare.polychoric import latent_correlation
from rankgap.report import diagnosis
from rankgap.simulate.populations import draw_rows
from rankgap.simulate.setting import Setting
from samples import factor_data, items, loaded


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
    assert result.reason.startswith("3 factors")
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
    assert any(r.plausible == (0, 1) for r in weak)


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
    assert extra == {"ed_one_pass", "dpa_thinned", "edge", *slow}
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


EQUAL_NOISE = ["minka", "kn", "aic", "gic", "gavish_donoho"]


def test_each_method_reads_the_matrix_that_suits_its_model():
    x = loaded(np.random.default_rng(0), 300, 50)
    result = rankgap.estimate(x, methods=[*EQUAL_NOISE, "act", "ic2"])
    assert set(result.ranks.values()) == {3}
    assert [row["matrix"] for row in result.rows()] == ["covariance"] * 5 + ["correlation"] * 2
    assert noted(result, "except for minka, kn, aic, gic, gavish_donoho")
    assert rankgap.estimate(cov=np.cov(x.T), n=300, methods="minka").ranks == {"minka": 3}
    assert rankgap.estimate(x, methods="minka", scale=True).ranks["minka"] > 10


@pytest.mark.parametrize("shape", [(300, 50), (60, 400)])
@pytest.mark.parametrize("columns", [1, 25])
def test_columns_in_other_units_have_those_methods_read_correlations(shape, columns):
    x = factor_data(*shape, strength=shape[1] / 4)
    x[:, :columns] *= 1000
    assert rankgap.estimate(x, methods="gavish_donoho").ranks == {"gavish_donoho": 3}


def survey(*, bodies):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(items(rng, 400, 15, 3)).add_prefix("Q")
    if not bodies:
        return frame.assign(age=rng.integers(18, 80, 400))
    sizes = 10 * (rng.standard_normal((400, 1)) + 0.5 * rng.standard_normal((400, 4)))
    frame[["height", "weight", "waist", "hip"]] = sizes + np.array([170, 70, 85, 100])
    return frame


def test_an_age_beside_items_is_pointed_out_and_makes_them_no_counts():
    result = rankgap.estimate(survey(bodies=False))
    assert (result.rank, result.columns[-1]) == (3, "age")
    assert noted(result, "except for column 'age'")
    assert not noted(result, "counts")


def test_columns_unlike_the_items_are_set_aside_where_they_change_the_answer():
    frame = survey(bodies=True)
    result = rankgap.estimate(frame)
    assert (result.rank, result.columns) == (3, tuple(frame.columns[:15]))
    assert noted(result, "With them the count is 4 factors")
    assert rankgap.estimate(frame, columns="*").rank == 4


@pytest.mark.parametrize("seed", range(12))
def test_a_verdict_never_contradicts_the_printed_rank(seed):
    rng = np.random.default_rng(seed)
    x = factor_data(150, 30, 4, strength=rng.uniform(1, 6), seed=seed) * rng.uniform(0.7, 1.3, 30)
    result = rankgap.estimate(x, scale=bool(seed % 2))
    page = result.page()
    assert page.header[-1] == f"assuming that {result.rank} is right"
    for row, line in list(zip(result.rows(), page.rows, strict=True))[1:]:
        off = row["rank"] - result.rank
        words, outcome = (
            (f"{off} more", "overcount") if off > 0 else (f"{-off} fewer", "undercount")
        )
        assert line[-1].startswith(words if off else "agrees")
        assert row["expected"] in (None, outcome if off else "right")


def test_the_output_gives_the_answer_the_data_what_was_done_and_then_the_methods():
    frame = pd.DataFrame(factor_data(200, 12)).add_prefix("v").assign(flat=1.0)
    text = repr(rankgap.estimate(frame))
    share = np.linalg.eigvalsh(frame.iloc[:, :12].corr())[-1] / 12
    parts = ["3 factors", "Columns: v0, v1", f"{share:.1%}", "constant column 'flat'", "minka"]
    assert sorted(parts, key=text.index) == parts


def test_json_holds_the_probabilities_eigenvalues_and_columns():
    x = np.c_[np.ones(200), factor_data(200, 12)]
    found = json.loads(json.dumps(rankgap.estimate(x).to_dict()))
    assert (np.argmax(found["probabilities"]), found["detectable"]) == (3, 3)
    assert np.allclose(found["eigenvalues"], np.linalg.eigvalsh(np.corrcoef(x[:, 1:].T))[::-1])
    assert found["columns"] == list(range(2, 14))


def test_the_scree_plot_tells_major_from_minor_components():
    result = rankgap.estimate(factor_data())
    best = replace(result.advice.best, rank=np.asarray(2), detectable=3)
    axes = replace(result, _advice=replace(result.advice, best=best)).plot().axes[0]
    drawn = {line.get_label(): list(line.get_ydata()) for line in axes.lines}
    assert drawn["factors"] == list(result.eigenvalues[:2])
    assert drawn["minor components"] == [result.eigenvalues[2]]


def test_a_result_is_frozen_and_leaves_the_recommendation_until_it_is_used(monkeypatch):
    calls = []
    monkeypatch.setattr(diagnosis, "recommend", lambda *a: calls.append(1) or recommend(*a))
    result = rankgap.estimate(factor_data(), methods="ed")
    assert (result.ranks, calls) == ({"ed": 3}, [])
    assert (result.rank, result.detectable, calls) == (3, 3, [1])
    with pytest.raises(FrozenInstanceError):
        result.n = 0


def test_only_methods_that_are_valid_on_polychoric_correlations_read_them():
    x = items(np.random.default_rng(0))
    result = rankgap.estimate(x, correlation="polychoric")
    assert np.allclose(result.eigenvalues, np.linalg.eigvalsh(latent_correlation(x).matrix)[::-1])
    assert (result.rank, result.ranks["map"], result.answers["map"].matrix) == (4, 4, "polychoric")
    assert "not valid on polychoric" in result.answers["kn"].refusal
    with pytest.raises(InputError, match="without covariates"):
        rankgap.estimate(x, correlation="polychoric", covariates=np.arange(400))


def test_a_batch_of_replicates_gets_the_ranks_that_each_gets_alone():
    draws = [factor_data(60, 20, strength=2, seed=seed) for seed in range(6)]
    values = np.array([np.linalg.eigvalsh(np.cov(x.T))[::-1] for x in draws])
    values[5, 3:] = 0
    names = ["ed", "kn", "parallel"]
    found = replicate_ranks(rankgap.Spectrum(values, 60, 20), Request(methods=names), range(6))
    for seed, own in enumerate(values):
        alone = rankgap.estimate(eigenvalues=own, n=60, p=20, methods=names, seed=seed).ranks
        assert [found[name][seed] for name in names] == [
            -1 if k is None else k for k in alone.values()
        ]
    assert found["ed"][5] == -1 < found["ed"][0]
