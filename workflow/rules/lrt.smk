rule draw_statistics:
    """Tk, which needs factor models fitted to each replicate."""
    input:
        lrt_paper.draw_stamp,
    output:
        WORK + "/lrt/fitted/{cell}/{chunk}.npy",
    log:
        "results/work/logs/{cell}-{chunk}.log",
    priority: 1
    resources:
        **lrt_paper.resources(),
    run:
        cell = lrt_paper.cells[wildcards.cell]
        run_script("draw_lrt.main", log, output[0], cell, CONFIG["seed"], span(wildcards.chunk))


# T0 and T' come from their exact laws, in milliseconds.
use rule draw_statistics as draw_exact_statistics with:
    output:
        WORK + "/lrt/exact/{cell}/{chunk}.npy",


rule tabulate_lrt:
    input:
        lrt_paper.table_stamp,
        lambda wildcards: lrt_paper.statistics(wildcards.name),
    output:
        report("results/lrt/{name}.csv", "../report/lrt.rst", category="Likelihood-ratio paper"),
    log:
        "results/work/logs/lrt-{name}.log",
    message:
        "Summarising the statistics in {output}"
    run:
        points = lrt_paper.tables[wildcards.name]
        run_script("tabulate_lrt.main", log, output[0], wildcards.name, points)


rule plot_lrt:
    input:
        "results/lrt/{name}.csv",
        lrt_paper.plot_stamp,
    output:
        figure("lrt/{name}", "lrt", "Likelihood-ratio paper"),
    log:
        "results/work/logs/lrt-plot-{name}.log",
    run:
        points = lrt_paper.tables[wildcards.name]
        run_script("plot_lrt.main", log, input[0], list(output), wildcards.name, points)


localrules:
    draw_exact_statistics,
    tabulate_lrt,
    plot_lrt,
