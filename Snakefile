# Rebuilds both papers, and any study of your own. See README.md and config/README.md.

from snakemake.utils import min_version

min_version("9.27")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/lrt.smk"
include: "workflow/rules/leagues.smk"
include: "workflow/rules/datasets.smk"
include: "workflow/rules/train.smk"


rule all:
    """Both papers, and your own studies and data sets if the config has any."""
    default_target: True
    input:
        rank_paper.files(),
        lrt_paper.files(),
        OWN_FILES,


rule rank_paper:
    input:
        rank_paper.files(),


rule lrt_paper:
    input:
        lrt_paper.files(),


rule robustness:
    """The recommended estimator against the others, on the paper's settings and on harder ones."""
    input:
        lambda _: leagues.files("robustness"),


rule literature:
    """The same, on the designs that other papers published."""
    input:
        lambda _: leagues.files("literature"),


rule figures:
    """The two papers' figures."""
    input:
        rank_paper.figures(),
        lrt_paper.files(),


rule studies:
    """Only your own studies and data sets."""
    input:
        OWN_FILES,


onstart:
    provenance.record(project.config)
    lift_rate_limit(workflow)
    spare_collector()
    display.start()


onsuccess:
    display.finish()


onerror:
    display.stop()
