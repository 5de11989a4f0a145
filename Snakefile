# Rebuilds both papers, and any study of your own. See README.md and config/README.md.

from snakemake.utils import min_version

min_version("9.27")


configfile: f"{workflow.basedir}/config/config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/lrt.smk"
include: "workflow/rules/robustness.smk"
include: "workflow/rules/datasets.smk"


rule all:
    """Both papers, and your own studies and data sets if the config has any."""
    default_target: True
    input:
        lambda _: rank_paper.files() + lrt_paper.files() + own_files(),
    message:
        "Both papers are up to date: see results/ and figures/."


rule rank_paper:
    input:
        lambda _: rank_paper.files(),
    message:
        "The rank paper is up to date: see results/ and figures/."


rule lrt_paper:
    input:
        lambda _: lrt_paper.files(),
    message:
        "The likelihood-ratio paper is up to date: see results/lrt/ and figures/lrt/."


rule robustness:
    """The recommended estimator against the others, on the paper's settings and on harder ones."""
    input:
        lambda _: robustness_files(),
    message:
        "The league table is up to date: see results/robustness/ and figures/robustness/."


rule figures:
    """The two papers' figures."""
    input:
        lambda _: rank_paper.figures() + lrt_paper.files(),
    message:
        "The figures are up to date: see figures/."


rule studies:
    """Only your own studies and data sets."""
    input:
        lambda _: own_files(),
    message:
        "Your studies and data sets are up to date: see results/ and figures/."


onstart:
    provenance.record(CONFIG)


onsuccess:
    for folder in own_folders:
        if old := folder.leftovers():
            logger.warning(
                f"This config does not make these files, so they may be stale: {old}"
            )
