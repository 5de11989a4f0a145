# snakemake --cores 2 studies --configfile config/examples/own_study.yaml

estimators: [config/examples/twice_the_mean.py]

noise_laws:
  two_levels: {atoms: [0.6, 1.0], weights: [0.5, 0.5]}

studies:
  small_samples:
    noise: two_levels
    size: [[200, 60], [200, 200]]
    r0: 3
    lambda_r0: [2, 3, 4, 6, 8]
    methods: [auto, bic, gic, ed, twice_the_mean]
    options: {twice_the_mean: {times: 4}}
    replicates: 200
