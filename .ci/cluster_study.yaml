# Small enough for the test cluster, and cut so that one setting spreads over several jobs.
chunk_seconds: 0.04
generators: [../config/examples/banded.py]
estimators: [../config/examples/twice_the_mean.py]
studies:
  on_spectra:
    {noise: H1, size: [60, 20], r0: 2, lambda_r0: [2, 4], methods: [gic, ed], replicates: 60,
     gap_figure: false}
  on_rows:
    draws: matrices
    model: banded
    size: [60, 20]
    r0: 2
    beta: [0.1, 0.5]
    methods: [auto, act, twice_the_mean]
    options: {twice_the_mean: {times: [2, 3]}}
    against: beta
    replicates: 8
