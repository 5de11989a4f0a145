"""A faulty config stops the run before any job, and the message names the fault."""

import pandas as pd
import pytest
import yaml

from projects import ROOT
from rankgap.simulate.setting import Setting
from workflow.plan.chunks import Cost, cover, resources
from workflow.plan.configuration import Config, ConfigError
from workflow.plan.folders import Folder
from workflow.plan.studies import by_folder, read_laws, read_tables

STUDY = {"size": [50, 20], "r0": 2, "lambda_r0": 4, "methods": ["gic"]}


def read(study=STUDY, **top):
    config = Config({"studies": {"mine": study}} | top)
    return read_tables("mine", config, read_laws(config))


def from_text(folder, text):
    (folder / "own.yaml").write_text(text)
    return Config(yaml.safe_load(text), [folder / "own.yaml"])


@pytest.mark.parametrize(
    ("study", "top", "message"),
    [
        ({}, {"replicats": 5}, "'replicats' was unexpected"),
        ({}, {"seed": "abc"}, "key seed: 'abc'"),
        ({"lamda_r0": 3}, {}, "studies.mine: 'lamda_r0'.*did you mean lambda_r0"),
        ({"tables": {4: {"nois": "H1"}}}, {}, r"studies.mine.tables.4: .*'nois'"),
        ({"methods": ["gicc"]}, {}, "studies.mine: unknown method 'gicc'"),
        ({"r0": 20}, {}, "r0 = 20 must be below both p = 20"),
        ({"against": "r0"}, {}, "against names r0, which is not swept"),
        ({"label": "a}b"}, {}, "label is 'a}b'"),
        ({"figures": {"font": "No Such Sans"}}, {}, "there is no font 'No Such Sans'"),
        ({"figures": {"style": "none.mplstyle"}}, {}, "there is no file none.mplstyle"),
        ({"figures": {"colours": {"gic": "reddish"}}}, {}, "'reddish' is no colour"),
        ({}, {"noise_laws": {"bad": {"atoms": [-1]}}}, "noise_laws.bad.atoms.0: -1"),
        ({}, {"noise_laws": {"bad": {"distribution": "norm"}}}, "noise_laws.bad: .*negative"),
    ],
)
def test_the_fault_is_named(study, top, message):
    with pytest.raises(ConfigError, match=message):
        read(STUDY | study, **top)


@pytest.mark.parametrize(
    ("keys", "target", "message"),
    [
        ({"replicats": 5}, "all", "replicats"),
        ({"estimators": ["exits.py"]}, "all", "exits.py, line 2: SystemExit: 0"),
        ({"studies": {"s": STUDY | {"target": "literature", "r0": 99}}}, "literature", "r0 = 99"),
    ],
)
def test_no_job_starts_and_there_is_no_traceback(fresh, keys, target, message):
    fresh.write("exits.py", "import sys\nsys.exit(0)")
    done = fresh.call(target, *fresh.configure(**keys))
    assert done.returncode == 1
    assert message in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
    assert not (fresh.path / "results").exists()


@pytest.mark.parametrize(
    "entry", [STUDY, {"r0": 4}, {"tables": {"4": {"noise": "H2"}}}, {"tables": {"new": {}}}]
)
def test_a_papers_settings_cannot_change_under_its_name(entry):
    with pytest.raises(ConfigError, match="extends: study_1"):
        Config({"studies": {"study_1": entry}})


def test_a_papers_methods_and_replicates_can_change():
    entry = {"replicates": 7, "methods": ["pc1"], "options": {"pc1": {"noise": 0.5}}}
    config = Config({"studies": {"study_1": entry, "study_2": None}})
    assert by_folder(config)[""] == ["study_1", "study_3"]
    ((run, count),) = read_tables("study_1", config, read_laws(config))[0].design.runs
    assert (run.options, count) == ({"noise": 0.5}, 7)


def test_a_repeated_key_is_refused_but_a_merge_is_not(tmp_path):
    with pytest.raises(ConfigError, match=r"studies\.a is given twice, on lines 2 and 3"):
        from_text(tmp_path, "studies:\n  a: {r0: 1}\n  a: {r0: 2}")
    studies = from_text(tmp_path, "studies: {a: &a {r0: 1, n: 9}, b: {<<: *a, r0: 2}}")["studies"]
    assert studies["b"] == {"r0": 2, "n": 9}


def test_yamls_surprises_are_undone(tmp_path):
    text = """
    seed: 0100
    studies:
      no: {lambda_1: 1e3, methods: [er, on], gap_table: no, caption: 1e3, tables: {010: {n: 089}}}
      yes: {extends: no, options: {on: {}}}
    """
    config = from_text(tmp_path, text)
    assert config["seed"] == 100
    assert config["studies"]["yes"] == {"extends": "no", "options": {"on": {}}}
    assert config["studies"]["no"] == {
        "lambda_1": 1000,
        "methods": ["er", "on"],
        "gap_table": False,
        "caption": "1e3",
        "tables": {"010": {"n": 89}},
    }


def test_a_path_is_tried_from_here_and_then_beside_its_config(tmp_path, monkeypatch):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/x.csv").touch()
    monkeypatch.chdir(tmp_path)
    config = from_text(tmp_path / "sub", "datasets: [x.csv]")
    assert config.path("datasets", "x.csv") == tmp_path / "sub/x.csv"
    (tmp_path / "x.csv").touch()
    assert config.path("datasets", "x.csv").resolve() == tmp_path / "x.csv"


def test_a_study_overrides_what_it_extends_even_in_tables():
    parent = STUDY | {"tables": {"a": {"noise": "H1"}}}
    child = {"extends": "parent", "noise": "H2", "n": 30, "p": 9, "spikes": [5]}
    ((case,),) = (table.design.cases for table in read(studies={"parent": parent, "mine": child}))
    assert (case.law, case.setting.n, case.setting.keys["spikes"]) == ("H2", 30, (5.0,))


@pytest.mark.parametrize("keys", [{"gap_table": 1}, {"tables": {"1": {}, "1_rmse": {}}}])
def test_outputs_may_not_share_a_name(keys):
    with pytest.raises(ConfigError, match="two outputs are named '1"):
        Folder("studies/mine/", read(STUDY | keys))


@pytest.mark.parametrize("folder", ["", "robustness/"])
def test_the_shipped_settings_keep_the_digests_of_the_committed_tables(folder):
    config = Config({})
    tables = [
        t for s in by_folder(config)[folder] for t in read_tables(s, config, read_laws(config))
    ]
    ours = [(t.name, case.variant, case.setting.key) for t in tables for case in t.design.cases]
    cells = pd.read_csv(ROOT / f"results/{folder}accuracy.csv", dtype=str, keep_default_na=False)
    committed = cells[["table", "variant", "key"]].drop_duplicates()
    assert ours == list(committed.itertuples(index=False, name=None))


def test_chunks_and_requests_follow_the_size(tmp_path):
    small, large = (Cost.of(Setting(n, n, 0), rows=True) for n in (200, 4000))
    assert cover(tmp_path, 500, small, 30) == ["0-500"]
    assert len(cover(tmp_path, 500, large, 30)) > 100

    class Wildcards:
        chunk = "0-2"

    little, much = (resources(lambda _, cost=cost: cost) for cost in (small, large))
    for name in ("mem_mb", "runtime"):
        assert little[name](Wildcards, 1) < much[name](Wildcards, 1) < much[name](Wildcards, 2)
