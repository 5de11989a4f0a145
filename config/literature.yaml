# The target `literature`: designs after those in other people's papers. config/README.md describes
# the keys. Each method reads the rows as `rankgap estimate` would.

labels:
  literature_panels: Panels
  literature_questionnaires: Questionnaires
  literature_more_panels: More panels
  literature_more_questionnaires: More questionnaires
  literature_other_fields: Other fields

studies:
  literature_panels: &literature
    target: literature
    draws: matrices
    scale: auto
    methods: [auto, edge, aic, bic, gic, pc1, ic1, pc2, ic2, pc3, ic3, ed, "on", er, gr, kn,
                        minka, gavish_donoho, screenot, act, dpa, ekc, map, dyson, parallel]
    max_replicates: {all: 20, auto: 50, parallel: 10, parallel_fa: 10, hull: 10, ega: 10}
    model: panel
    r0: 3
    size: [[100, 100], [60, 200], [200, 60], [500, 150]]
    tables:
      independent: {caption: Independent noise, r0: 5, theta: 5}
      serial: {caption: Serial correlation, theta: 3, rho: 0.7}
      persistent: {caption: Strong serial correlation, theta: 3, rho: 0.85, size: [150, 150]}
      mild: {caption: Mild serial and cross correlation, theta: 3, rho: 0.3, beta: 0.1, neighbours: 8}
      both: {caption: Serial and cross correlation, rho: 0.5, beta: 0.2}
      cross: {caption: Strong cross correlation, beta: 0.5}
      single: {caption: One factor in correlated noise, r0: 1, rho: 0.5, beta: 0.2}

  literature_questionnaires: &items
    <<: *literature
    methods: [auto, edge, aic, bic, gic, pc1, ic1, pc2, ic2, pc3, ic3, ed, "on", er, gr, kn, minka,
              gavish_donoho, screenot, act, dpa, ekc, map, dyson, parallel, parallel_fa, hull, ega]
    model: questionnaire
    r0: 4
    size: [[300, 32], [1000, 32], [5000, 32], [20000, 32]]
    factor_correlation: 0.3
    tables:
      correlated:
        caption: Correlated factors
        r0: 5
        size: [[200, 20], [200, 40], [500, 20], [500, 40], [1000, 20], [1000, 40]]
        loadings: [0.5, 0.65]
        factor_correlation: [0.25, 0.5, 0.7]
      minor: {caption: Many minor factors, minor: 0.2}
      doublets: {caption: Doublets, doublets: 3}
      binary: &coarse
        caption: Skewed yes/no items
        r0: 2
        size: [[300, 20], [1000, 20], [5000, 20], [20000, 20]]
        loadings: [0.6, 0.8]
        categories: 2
        skew: 1
      likert: {<<: *coarse, caption: Skewed five-point items, categories: 5}

  literature_more_panels:
    <<: *literature
    tables:
      short: {caption: Small panels, size: [[40, 40], [40, 100], [100, 40]], theta: 3, rho: [0, 0.5]}
      long: {caption: Long and wide panels, size: [[1000, 60], [60, 1000]], theta: 3, rho: 0.3,
             beta: 0.1, neighbours: 8}
      unequal: {caption: Very unequal noise, size: [[300, 100], [100, 300]], r0: 5, theta: 5,
                unequal: [0.5, 1]}

  literature_more_questionnaires:
    <<: *items
    tables:
      one: {caption: One factor, r0: 1, factor_correlation: 0, loadings: [0.35, 0.65],
            size: [[100, 4], [100, 12], [1000, 4], [1000, 12]]}
      small: {caption: Small samples, r0: 3, size: [[100, 12], [100, 36]], loadings: [0.5, 0.8],
              factor_correlation: [0, 0.5, 0.75]}
      weak: {caption: Weak factors, r0: 3, size: [120, 12], loadings: [0.45, 0.45],
             factor_correlation: 0}
      coarse: {caption: Very skewed items, size: [[300, 16], [1000, 32]], categories: [2, 4], skew: 1.4}

  literature_other_fields:
    <<: *literature
    max_replicates: {all: 10, auto: 30, parallel: 5}
    r0: 4
    tables:
      cells: {caption: Counts of cell types, model: cell_types, size: [600, 1000], r0: 5,
              dispersion: 0.02}
      noisy_cells: {caption: Overdispersed counts, model: cell_types, size: [600, 1000], r0: 5,
                    dispersion: 0.4, fold: 1}
      bulk: {caption: Deep counts, model: cell_types, size: [60, 3000], fold: 0.8, depth: 0.3, level: 4}
      markers: {caption: Genotypes, model: genotypes, size: [200, 3000], r0: 3, fst: 0.01}
      linked: {caption: Linked genotypes, model: genotypes, size: [200, 3000], r0: 3, linked: 6}
      spectra: {caption: Spectra of mixtures, model: mixture, size: [80, 300], smoothing: [0, 3]}
