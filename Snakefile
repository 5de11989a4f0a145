"""Rebuilds both papers, and any study of your own. See README.md and config/README.md."""

from snakemake.utils import min_version

min_version("9.27")


configfile: f"{workflow.basedir}/config/config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"


rule all:
    """Both papers, and your own studies and data sets if the config has any."""
    default_target: True
    input:
        lambda _: rank_paper.files() + own_files(),
    message:
        "Both papers are up to date: see results/ and figures/."


rule rank_paper:
    input:
        lambda _: rank_paper.files(),
    message:
        "The rank paper is up to date: see results/ and figures/."


rule figures:
    """The two papers' figures."""
    input:
        lambda _: rank_paper.figures(),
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
