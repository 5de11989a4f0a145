# Small enough for the test cluster, and cut so that one setting spreads over several jobs.
chunk_seconds: 0.04
studies:
  on_spectra: {noise: H1, size: [60, 20], r0: 2, lambda_r0: [2, 4], methods: [gic, ed], replicates: 60}
  on_rows: {draws: matrices, size: [60, 20], r0: 2, lambda_r0: 4, methods: [auto, act], replicates: 8}
