rule estimate_dataset:
    input:
        stamp=datasets.stamp,
    output:
        report("results/datasets/{name}.csv", "../report/dataset.rst", category="Data sets"),
        "results/datasets/{name}.json",
        figure("datasets/{name}", "dataset", "Data sets"),
    log:
        "results/work/logs/dataset-{name}.log",
    resources:
        mem_mb=datasets.mem_mb,
        runtime=lambda wildcards, attempt: 30 * 2 ** (attempt - 1),
    run:
        datasets.estimate(Job(input, output, log, wildcards))
