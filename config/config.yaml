# Every study is data. README.md in this folder describes each key.

seed: 2024
replicates: 500

# Replicates are cut into jobs of about this many seconds. On a cluster, jobs are then submitted
# together, in lots of about `submission_seconds`.
chunk_seconds: 30
submission_seconds: 120

# H1-H4 are built in. Laws named here can be used as `noise` too.
noise_laws:
  unequal: {distribution: lognorm, args: [0.6]}

# Python files that define estimators and generators, and data files to run the estimators on.
estimators: []
generators: []
datasets: []

studies:
  study_1:
    target: rank_paper
    size: [[1000, 250], [1000, 500], [600, 600], [400, 600]]
    r0: 5
    lambda_r0: [2, 3, 4, 5]
    methods: &criteria [aic, bic, gic, pc1, ic1, pc2, ic2, pc3, ic3]
    options: &true_noise
      pc1: {noise: true_mean}
      pc2: {noise: true_mean}
      pc3: {noise: true_mean}
    tables:
      "4": {noise: H1, gap_table: "1", gap_figure: figure_2, caption: "Noise H1, a beta law"}
      "5": {noise: H2, gap_table: "2", gap_figure: figure_3, caption: "Noise H2, a capped Poisson law"}
      "6": {noise: H3, gap_table: "3", gap_figure: figure_4, caption: "Noise H3, a capped exponential law"}

  study_2:
    target: rank_paper
    draws: matrices
    size: [500, 200]
    r0: 5
    lambda_r0: 6
    methods: [aic, bic, gic, pc3, ic3, act, dpa_thinned, dpa, ed_one_pass, ed, gr]
    options: *true_noise
    gap_table: false
    gap_figure: false
    tables:
      "7": {r0: [5, 10, 15, 20, 25], caption: Many factors}
      "8": {entries: [t5, pareto, lognormal], caption: Heavy tails}
      "9": {blocks: [5, 10, 15, 20], caption: Sparse covariance}
      "10": {lambda_1: [1.0e+2, 1.0e+3, 1.0e+4, 1.0e+5, 1.0e+6], caption: One huge spike}
      "11": {ratio: [2, 3, 4, 5], caption: Geometric spikes}

  study_3:
    target: rank_paper
    size: [[300, 900], [250, 1000], [240, 1200]]
    r0: 5
    lambda_r0: [5, 10, 15, 20, 25, 30, 35]
    methods: *criteria
    options: *true_noise
    tables:
      "12": {gap_table: false, gap_figure: figure_5, caption: Many more variables than observations}

  # The target `robustness`: first the paper's 90 settings, whose draws are shared with it.
  robust_study_1: &on_spectra
    extends: study_1
    target: robustness
    methods: [auto, aic, bic, gic, pc1, ic1, pc2, ic2, pc3, ic3, ed, "on", er, gr, kn, minka,
              gavish_donoho, screenot]
  robust_study_2:
    extends: study_2
    target: robustness
    methods: [auto, aic, bic, gic, pc1, ic1, pc2, ic2, pc3, ic3, ed, "on", er, gr, kn, minka,
              gavish_donoho, screenot, act, dpa, ekc]
    max_replicates: {auto: 200}
  robust_study_3:
    <<: *on_spectra
    extends: study_3

  # Then data as users have them. Each method reads them as `rankgap estimate` would.
  robust_new:
    target: robustness
    draws: matrices
    scale: auto
    model: factor
    methods: [auto, aic, bic, gic, pc1, ic1, pc2, ic2, pc3, ic3, ed, "on", er, gr, kn, minka,
              gavish_donoho, screenot, act, dpa, ekc, map, dyson, bema, parallel, signflip, lrt]
    max_replicates: {all: 200, bema: 20, parallel: 20, signflip: 20, lrt: 20}
    tables:
      none:
        {caption: No factors, r0: 0, size: [[120, 25], [250, 120], [80, 600]], noise: [H4, unequal]}
      units:
        {caption: Mixed units, r0: 3, lambda_r0: 5, size: [[250, 80], [120, 240]], units: [1, 5]}
      columns:
        {caption: Noise correlated across columns, r0: 4, lambda_r0: 15,
         size: [[250, 120], [120, 180]], column_correlation: [0.3, 0.6]}
      time:
        {caption: Noise correlated over time, r0: 4, lambda_r0: 20,
         size: [[250, 120], [120, 180]], row_correlation: [0.3, 0.6]}
      wide:
        {caption: Unequal noise in wide data, r0: 3, lambda_r0: 20, noise: unequal,
         size: [[50, 800], [100, 2000]]}
      short_surveys:
        {caption: Surveys of 9-15 items, model: survey, r0: 3, loadings: [0.55, 0.8], skew: 0.5,
         size: [[350, 9], [250, 15]], factor_correlation: [0.2, 0.45]}
      long_surveys:
        {caption: Surveys of 25-40 items, model: survey, r0: 5, loadings: [0.5, 0.8], skew: 0.5,
         size: [[400, 25], [600, 40]], factor_correlation: [0.3, 0.55]}
      tails:
        {caption: Heavy-tailed rows, r0: 3, lambda_r0: 8, size: [[350, 80], [120, 240]],
         row_tails: [3, 6]}
      wild:
        {caption: Wild cells, r0: 3, lambda_r0: 8, size: [[350, 80], [120, 240]],
         wild_cells: [[0.001, 50], [0.01, 8]]}
      missing:
        {caption: Missing cells, r0: 3, lambda_r0: 10, size: [250, 80], missing: [0.05, 0.3]}
      ragged:
        {caption: Series that start late, r0: 3, lambda_r0: 20, size: [250, 80], ragged: [0.2, 0.6]}
      dominant:
        {caption: One dominant factor, r0: 4, lambda_r0: 5, noise: unequal, size: [350, 120],
         lambda_1: [200, 50000]}
      many:
        {caption: More factors than q, r0: [26, 40], lambda_r0: 12, size: [450, 120]}
      counts:
        {caption: Counts with uneven depth, model: counts, r0: 4, depth: 0.8,
         size: [[150, 400], [400, 120]], mean_count: [3, 30]}

# The likelihood-ratio paper. Each study draws `replicates` times its `replicates_factor`.
lrt:
  histograms: {N: 1000, p: [20, 100, 300, 500], replicates_factor: 10}
  curves:
    # p = floor(N^(i/24))
    figure_2: &exact
      statistic: T0
      N: [100, 500, 1000, 2000]
      i: [3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23]
      replicates_factor: 2
    known_covariance: {<<: *exact, statistic: Tprime}
    # lrt_full.yaml extends these two to N = 2000 and to every i.
    figure_3: &fitted
      statistic: Tk
      k: 1
      loading: 0.3
      N: [100, 500, 1000]
      i: [8, 10, 12, 14, 16, 18, 20, 22]
      replicates_factor: 2
    figure_4: {<<: *fitted, k: 3, loading: 0.6}

rank_paper:
  # The paper does not say which setting its Figure 1 shows.
  figure_1: {noise: H1, size: [1000, 500], lambda_r0: [2, 5]}
  # The printed DPA and ED columns were computed with these variants.
  printed_with: {DPA: dpa_thinned, ED: ed_one_pass}
