localrules:
    score_table,
    summarise_accuracy,
    list_ranks,
    tabulate_gaps,
    format_table,
    check_accuracy,
    check_gap_values,


rule score_table:
    """Each table is scored apart, so that it costs only its own settings."""
    input:
        unpack(folders.score_inputs),
    output:
        f"{WORK}/scores/{{folder}}{{study}}/{{name}}.accuracy.csv",
        f"{WORK}/scores/{{folder}}{{study}}/{{name}}.run_times.csv",
    log:
        "results/work/logs/{folder}score-{study}-{name}.log",
    run:
        folders.score(Job(input, output, log, wildcards))


rule summarise_accuracy:
    input:
        unpack(folders.summary_inputs),
    output:
        report("results/{folder}{kind}.csv", "../report/accuracy.rst", category=category),
    log:
        "results/work/logs/{folder}{kind}.log",
    wildcard_constraints:
        kind="accuracy|run_times",
    run:
        folders.summarise(Job(input, output, log, wildcards))


rule list_ranks:
    input:
        unpack(folders.ranks_inputs),
    output:
        "results/{folder}ranks.csv",
    log:
        "results/work/logs/{folder}ranks.log",
    run:
        folders.list_ranks(Job(input, output, log, wildcards))


rule tabulate_gaps:
    input:
        unpack(folders.gap_inputs),
    output:
        "results/{folder}gap_values.csv",
    log:
        "results/work/logs/{folder}gap_values.log",
    run:
        folders.tabulate_gaps(Job(input, output, log, wildcards))


rule format_table:
    input:
        unpack(folders.format_inputs),
    output:
        report("results/{folder}tables/table_{name}.csv", "../report/table.rst", category=category),
        "results/{folder}tables/table_{name}.tex",
    log:
        "results/work/logs/{folder}table_{name}.log",
    wildcard_constraints:
        name=folders.pattern("formats"),
    params:
        caption=folders.caption,
        kind=folders.kind,
    run:
        folders.format(Job(input, output, log, wildcards))


rule check_accuracy:
    input:
        stamp=rank_paper.check_stamp,
        ours="results/accuracy.csv",
    output:
        report("results/reproduction.csv", "../report/reproduction.rst", category="Rank paper"),
    log:
        "results/work/logs/reproduction.log",
    run:
        rank_paper.check_accuracy(Job(input, output, log, wildcards))


rule check_gap_values:
    input:
        stamp=rank_paper.check_stamp,
        ours="results/gap_values.csv",
    output:
        "results/gap_reproduction.csv",
    log:
        "results/work/logs/gap_reproduction.log",
    run:
        rank_paper.check_gap_values(Job(input, output, log, wildcards))
