localrules:
    draw_exact_statistics,
    tabulate_lrt,
    plot_lrt,


rule draw_statistics:
    """Tk, which needs factor models fitted to each replicate."""
    input:
        stamp=lrt_paper.draw_stamp,
    output:
        f"{WORK}/lrt/fitted/{{cell}}/{{chunk}}.npy",
    log:
        "results/work/logs/{cell}-{chunk}.log",
    priority: 1
    group:
        heavy("statistics", "draw_statistics")
    localrule: cluster.inside
    resources:
        **lrt_paper.resources(),
    run:
        lrt_paper.draw(Job(input, output, log, wildcards))


rule draw_exact_statistics:
    """T0 and T' come from their exact laws, in milliseconds."""
    input:
        stamp=lrt_paper.draw_stamp,
    output:
        f"{WORK}/lrt/exact/{{cell}}/{{chunk}}.npy",
    log:
        "results/work/logs/{cell}-{chunk}.log",
    run:
        lrt_paper.draw(Job(input, output, log, wildcards))


rule tabulate_lrt:
    input:
        unpack(lrt_paper.table_inputs),
    output:
        report("results/lrt/{name}.csv", "../report/lrt.rst", category="Likelihood-ratio paper"),
    log:
        "results/work/logs/lrt-{name}.log",
    run:
        lrt_paper.tabulate(Job(input, output, log, wildcards))


rule plot_lrt:
    input:
        unpack(lrt_paper.plot_inputs),
    output:
        figure("lrt/{name}", "lrt", "Likelihood-ratio paper"),
    log:
        "results/work/logs/lrt-plot-{name}.log",
    run:
        lrt_paper.plot(Job(input, output, log, wildcards))
