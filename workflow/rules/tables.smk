localrules:
    summarise_accuracy,
    tabulate_gaps,
    format_table,
    check_accuracy,
    check_gap_values,


rule summarise_accuracy:
    input:
        lambda wildcards: folders[wildcards.folder].summary_inputs(),
    output:
        report("results/{folder}accuracy.csv", "../report/accuracy.rst", category=category),
    log:
        "results/work/logs/{folder}accuracy.log",
    message:
        "Summarising the ranks in {output}"
    run:
        folder = folders[wildcards.folder]
        run_script("summarise.main", log, output[0], folder.tables, folder.cells())


rule tabulate_gaps:
    input:
        folder_stamp("tabulate_gaps"),
    output:
        "results/{folder}gap_values.csv",
    log:
        "results/work/logs/{folder}gap_values.log",
    run:
        own = list(folders[wildcards.folder].gap_tables.values())
        run_script("tabulate_gaps.main", log, output[0], own)


rule format_table:
    input:
        lambda wildcards: folders[wildcards.folder].table_source(wildcards.name),
        folder_stamp("format_tables"),
    output:
        report("results/{folder}tables/table_{name}.csv", "../report/table.rst", category=category),
        "results/{folder}tables/table_{name}.tex",
    log:
        "results/work/logs/{folder}table_{name}.log",
    params:
        caption=lambda wildcards: folders[wildcards.folder].table(wildcards.name).caption,
    run:
        table = folders[wildcards.folder].table(wildcards.name)
        run_script("format_tables.main", log, input[0], *output, table, wildcards.name)


rule check_accuracy:
    input:
        "results/accuracy.csv",
        rank_paper.check_stamp,
    output:
        report("results/reproduction.csv", "../report/reproduction.rst", category="Rank paper"),
    log:
        "results/work/logs/reproduction.log",
    run:
        files = input[0], rank_paper.published["accuracy"], output[0]
        run_script("check_reproduction.accuracy", log, *files, rank_paper.printed_with)


rule check_gap_values:
    input:
        "results/gap_values.csv",
        rank_paper.check_stamp,
    output:
        "results/gap_reproduction.csv",
    log:
        "results/work/logs/gap_reproduction.log",
    run:
        files = input[0], rank_paper.published["gap_values"], output[0]
        run_script("check_reproduction.gap_values", log, *files)
