# Every study is data. README.md in this folder describes each key.

seed: 2024
replicates: 500

# H1-H4 are built in. Laws named here can be used as `noise` too.
noise_laws: {}

# Python files that define estimators, and data files to run the estimators on.
estimators: []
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
      "11": {ratio: [2, 3, 4, 5], caption: Spikes in geometric progression}

  study_3:
    target: rank_paper
    size: [[300, 900], [250, 1000], [240, 1200]]
    r0: 5
    lambda_r0: [5, 10, 15, 20, 25, 30, 35]
    methods: *criteria
    options: *true_noise
    tables:
      "12": {gap_table: false, gap_figure: figure_5, caption: Many more variables than observations}

rank_paper:
  # The paper does not say which setting its Figure 1 shows.
  figure_1: {noise: H1, size: [1000, 500], lambda_r0: [2, 5]}
  # The printed DPA and ED columns were computed with these variants.
  printed_with: {DPA: dpa_thinned, ED: ed_one_pass}
