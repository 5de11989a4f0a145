seed: 1
replicates: 6
chunk_seconds: 30

studies:
  tiny:
    target: rank_paper
    size: [40, 16]
    r0: 2
    lambda_r0: [3, 6]
    methods: [aic, er]
    tables:
      "4": {noise: H4, gap_table: "1", gap_figure: false}
      "8": {draws: matrices, lambda_r0: 6, entries: t5, methods: [act], gap_table: false, gap_figure: false}

lrt:
  histograms: {N: 40, p: [5], replicates_factor: 5}
  curves:
    figure_3: {statistic: Tk, k: 1, loading: 0.6, N: [60], i: [12], replicates_factor: 1}

rank_paper:
  figure_1: {noise: H4, size: [40, 16], lambda_r0: [3, 6]}
  printed_with: {}
