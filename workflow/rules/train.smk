from rankgap_workflow.plan.training import LEFT_OUT, WEIGHTS, Training

training = Training(project)
SECONDS.update(draw_examples=training.draw_seconds, fit_network=training.fit_seconds)


localrules:
    collect_weights,
    tabulate_left_out,


rule train:
    """New weights for `auto`, and how it fares on kinds of data that it has not met."""
    input:
        WEIGHTS,
        LEFT_OUT,


rule draw_examples:
    input:
        stamp=training.draw_stamp,
    output:
        "results/work/train/examples/{name}/{setting}/{chunk}.npz",
    log:
        "results/work/logs/examples-{name}-{setting}-{chunk}.log",
    group:
        heavy("examples", "draw_examples")
    localrule: cluster.inside
    resources:
        mem_mb=1000,
        runtime=4,
    run:
        training.draw(Job(input, output, log, wildcards))


rule fit_network:
    input:
        unpack(training.fit_inputs),
    output:
        "results/work/train/networks/{name}.npz",
    log:
        "results/work/logs/network-{name}.log",
    resources:
        mem_mb=4000,
        runtime=training.fit_minutes,
    run:
        training.fit(Job(input, output, log, wildcards))


rule collect_weights:
    input:
        unpack(training.collect_inputs),
    output:
        WEIGHTS,
    log:
        "results/work/logs/weights.log",
    priority: 1
    run:
        training.collect(Job(input, output, log, wildcards))


rule tabulate_left_out:
    input:
        unpack(training.table_inputs),
    output:
        LEFT_OUT,
    log:
        "results/work/logs/left_out.log",
    run:
        training.tabulate(Job(input, output, log, wildcards))
