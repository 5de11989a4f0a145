"""A faulty config stops the run before any job, and the message names the fault."""

import pytest
import yaml
from snakemake.exceptions import WorkflowError

from projects import ROOT
from rankgap.simulate.setting import Setting
from scripts.chunks import Cost, cover, resources
from scripts.configuration import checked
from scripts.outputs import Folder
from scripts.read_studies import read_laws, read_studies

STUDY = {"size": [50, 20], "r0": 2, "lambda_r0": 4, "methods": ["gic"]}


def read(study=STUDY, **top):
    base = yaml.safe_load((ROOT / "tests/workflow/tiny.yaml").read_text())
    config = checked(base | {"studies": {"mine": study}} | top)
    return read_studies(config, read_laws(config))["studies/mine/"]


@pytest.mark.parametrize(
    ("study", "top", "message"),
    [
        ({}, {"replicats": 5}, "'replicats' was unexpected"),
        ({}, {"seed": "abc"}, "key seed: 'abc'"),
        ({"lamda_r0": 3}, {}, "studies.mine: .*'lamda_r0'"),
        ({"tables": {4: {"nois": "H1"}}}, {}, r"studies.mine.tables.4: .*'nois'"),
        ({"methods": ["gicc"]}, {}, "studies.mine: unknown method 'gicc'"),
        ({"methods": ["act"]}, {}, "act needs .* set draws: matrices"),
        ({"options": {"gic": {"x": 1}}}, {}, "gic has no option 'x'"),
        ({"r0": 20}, {}, "r0 = 20 must be below both p = 20"),
        ({"lambda_r0": [2, -1]}, {}, "studies.mine.lambda_r0.1: -1"),
        ({"lambda_1": 2}, {}, "lambda_1 = 2 must not be below"),
        ({"wild_cells": [5, 8]}, {}, "share must be below 1"),
        ({"options": {"pc1": {"noise": "true_means"}}}, {}, "not 'true_means'"),
        ({"model": ["factor", "faktor"]}, {}, "faktor"),
        ({"noise": "H7"}, {}, "unknown noise 'H7'"),
        ({"size": [50]}, {}, "size takes two numbers"),
        ({}, {"noise_laws": {"bad": {"atoms": [-1]}}}, "noise_laws.bad.atoms.0: -1"),
        ({}, {"noise_laws": {"bad": {"distribution": "norm"}}}, "noise_laws.bad: .*negative"),
    ],
)
def test_the_fault_is_named(study, top, message):
    with pytest.raises(WorkflowError, match=message):
        read(STUDY | study, **top)


def test_no_job_starts(fresh):
    done = fresh.call("--config", "replicats=5")
    assert done.returncode != 0
    assert "replicats" in done.stderr
    assert not (fresh.path / "results").exists()


def test_yamls_surprises_are_undone():
    (table,) = read(STUDY | yaml.safe_load("{lambda_1: 1e3, methods: [er, on]}"))
    assert table.cases[0].setting.lambda_1 == 1000
    assert [run.method for run, _ in table.runs] == ["er", "on"]


def test_a_study_overrides_what_it_extends_even_in_tables():
    parent = STUDY | {"tables": {"a": {"noise": "H1"}}}
    child = {"extends": "parent", "noise": "H2", "n": 30, "p": 9, "spikes": [5]}
    ((case,),) = (table.cases for table in read(studies={"parent": parent, "mine": child}))
    assert (case.law, case.setting.n, case.setting.spikes) == ("H2", 30, (5.0,))


def test_outputs_may_not_share_a_name():
    with pytest.raises(WorkflowError, match="two outputs are named '1'"):
        Folder("studies/mine/", read(STUDY | {"gap_table": 1}), None)


def test_the_shipped_config_has_the_papers_90_settings():
    config = checked(yaml.safe_load((ROOT / "config/config.yaml").read_text()))
    tables = read_studies(config, read_laws(config))[""]
    assert [len(table.cases) for table in tables] == [16, 16, 16, 5, 3, 4, 5, 4, 21]


def test_chunks_and_requests_follow_the_size(tmp_path):
    small, large = (Cost.of(Setting(n, n, 0), rows=True) for n in (200, 4000))
    assert cover(tmp_path, 500, small, 30) == ["0-500"]
    assert len(cover(tmp_path, 500, large, 30)) > 100

    class Wildcards:
        chunk = "0-2"

    little, much = (resources(lambda _, cost=cost: cost) for cost in (small, large))
    for name in ("mem_mb", "runtime"):
        assert little[name](Wildcards, 1) < much[name](Wildcards, 1) < much[name](Wildcards, 2)
