# The prior that `auto` is trained on. docs/auto.md describes the keys, and how to train again.

seed: 11
data_sets: 110000
members: 4
network: {width: 48, depth: 3, epochs: 7, blur: 0.25}

# Small networks that each go without one kind of family, and how many fresh data sets score them.
left_out: {data_sets: 20000, network: {width: 32, depth: 2, epochs: 8}, scored_on: 500}

# The chance that a data set is shown to the network in each form.
views: {rows: 1, covariance: 0.08, eigenvalues: 0.1, leading: 0.04, leading_components: 0.05}

families:
  # Exact factor models.
  plain: &plain
    kind: exact
    weight: 13
    model: composite
    n: {log: [20, 2000]}
    p: {log: [10, 1500]}
    cells: 60000
    r0: {log: [0.65, 14], most: 0.3}
    margin: {log: [0.04, 30], plus: 1}
    spread: {uniform: [0, 4], chance: 0.7}
    ratio: {log: [1.3, 5], chance: 0.12}
    dominant: {log: [3, 100000], chance: 0.15}
    scores: [normal, normal, normal, normal, groups, skewed, uniform, heavy, persistent]
    pattern: [dense, dense, dense, dense, sparse, positive, clusters, smooth]
    entries: [normal, normal, normal, normal, normal, t5, lognormal, pareto, uniform]
    variances: [equal, equal, equal, beta, capped, uniform, two, lognormal]
    links: [none, none, none, rotated]
    uneven_rows: {uniform: [0, 0.6], chance: 0.08}
    row_tails: {uniform: [3, 10], chance: 0.08}
    wild_cells: {choose: [[0.001, 50], [0.01, 8], [0.003, 15]], chance: 0.06}
  small:
    <<: *plain
    weight: 5
    n: {log: [6, 1500]}
    p: {log: [2, 30]}
    r0: {log: [0.6, 7], most: 0.5}
    margin: {log: [0.3, 100], plus: 1}
    links: none
  nothing:
    <<: *plain
    weight: 3
    n: {log: [6, 1500]}
    p: {log: [2, 600]}
    cells: 30000
    r0: 0
    entries: [normal, normal, normal, normal, t(3), lognormal, expon, bernoulli(0.3), bernoulli(0.03)]
    links: none
  many:
    <<: *plain
    weight: 3
    n: {log: [30, 800]}
    p: {log: [7, 250], power: 1.3}
    cells: 80000
    r0: {log: [5, 70], most: 0.87}
    margin: {log: [0.7, 2000], plus: 1}
    ratio: 1
    pattern: [dense, dense, sparse, clusters]
    scores: normal
    variances: [equal, equal, uniform, lognormal]
    links: none
  crowded:
    kind: exact
    weight: 2
    model: panel
    n: {log: [60, 3000]}
    r0: {log: [2, 26], most: 0.7}
    p: {log: [1.45, 3.5], times: r0}
    theta: {log: [0.03, 2]}
    unequal: {uniform: [0, 0.4], chance: 0.3}
  few_columns:
    kind: exact
    weight: 0.7
    model: composite
    n: {log: [150, 700]}
    p: {log: [60, 250]}
    r0: {log: [2, 9]}
    margin: {log: [1.5, 8]}
    spread: {uniform: [0, 1]}
    pattern: corner
  spectra_only:
    kind: exact
    weight: 8
    views: {eigenvalues: 1, leading: 0.1}
    model: composite
    n: {log: [60, 1200]}
    p: {log: [40, 1200]}
    cells: 180000
    r0: {log: [0.7, 14], most: 0.25}
    margin: {log: [0.015, 4], plus: 1}
    spread: {uniform: [0, 0.8], chance: 0.9}
    variances: [equal, equal, beta, beta, capped, capped, uniform, two]
  bent:
    <<: *plain
    kind: bent
    weight: 2.5
    n: {log: [60, 3000]}
    p: {log: [12, 300]}
    margin: {log: [1.4, 12]}
    spread: {uniform: [0, 1.5]}
    ratio: 1
    dominant: 1
    entries: normal
    links: none
    bend: {uniform: [0.1, 0.7]}
    categories: {choose: [2, 2, 3, 5], chance: 0.5}

  # Noise that is correlated.
  linked: &linked
    kind: panels
    weight: 7
    model: composite
    n: {log: [35, 1000]}
    p: {log: [14, 500]}
    cells: 70000
    r0: {log: [0.9, 12], most: 0.2}
    margin: {log: [0.35, 20], plus: 1}
    spread: {uniform: [0, 3], chance: 0.8}
    dominant: {log: [3, 100], chance: 0.12}
    scores: [normal, normal, persistent, heavy]
    pattern: [dense, dense, dense, positive, sparse]
    variances: [equal, equal, uniform, lognormal]
    links: [none, chain, chain, band, band, blocks, blocks, smooth]
    serial: {uniform: [0, 0.88], chance: 0.6}
    row_tails: {uniform: [3, 10], chance: 0.15}
  linked_nothing:
    <<: *linked
    weight: 2
    p: {log: [8, 400]}
    cells: 40000
    r0: 0
    links: none
    serial: {uniform: [0.2, 0.9]}
  panel:
    kind: panels
    weight: 5
    model: panel
    n: {log: [40, 600]}
    p: {log: [40, 300]}
    cells: 80000
    r0: {log: [1, 9], most: 0.15}
    theta: {log: [0.25, 1.3], times: r0}
    rho: {uniform: [0, 0.87], chance: 0.6}
    beta: {uniform: [0.05, 0.55], chance: 0.65}
    neighbours: {uniform: [3, 12]}
    unequal: {uniform: [0, 0.7], chance: 0.3}
    persistence: {uniform: [0, 0.8], chance: 0.3}

  # Questionnaires and tests.
  tidy_scales:
    kind: tidy scales
    weight: 10
    model: questionnaire
    n: {log: [90, 6000], power: 1.4}
    r0: {log: [1, 9]}
    p: {log: [3, 14], times: r0}
    cells: 200000
    loadings: [[0.4, 0.5], [0.35, 0.65], [0.5, 0.65], [0.5, 0.65], [0.5, 0.8], [0.6, 0.8], [0.7, 0.85]]
    factor_correlation: {uniform: [0, 0.76], chance: 0.85}
    minor: {uniform: [0.03, 0.3], chance: 0.35}
    doublets: {uniform: [1, 5], chance: 0.25}
    categories: {choose: [2, 2, 3, 4, 5, 5, 7], chance: 0.5}
    skew: {uniform: [0, 1.3], chance: 0.7}
  large_samples:
    kind: tidy scales
    weight: 1
    model: questionnaire
    n: {log: [3000, 25000]}
    r0: {log: [1, 7]}
    p: {log: [4, 12], times: r0}
    cells: 700000
    loadings: [[0.4, 0.6], [0.5, 0.75], [0.6, 0.8]]
    factor_correlation: {uniform: [0, 0.6]}
    minor: {uniform: [0.03, 0.3], chance: 0.5}
    doublets: {uniform: [1, 5], chance: 0.35}
    categories: {choose: [2, 4, 5], chance: 0.5}
    skew: {uniform: [0, 1.3]}
  inventories: &inventories
    kind: untidy scales
    disputed: 0.27
    weight: 22
    model: inventory
    n: {log: [150, 6000]}
    r0: {log: [1, 9]}
    p: {log: [4, 26], times: r0, most: 160}
    cells: 250000
    loading: {uniform: [0.45, 0.82]}
    scatter: {uniform: [0.03, 0.15]}
    uneven: {uniform: [0, 0.8], chance: 0.7}
    factor_correlation: {uniform: [0.05, 0.8]}
    varied: {uniform: [0.05, 0.35]}
    cross: {uniform: [0.02, 0.2]}
    facets: {log: [0.06, 0.5], chance: 0.92}
    gap: {log: [1.1, 1.8]}
    largest: {uniform: [0.03, 0.085]}
    facet_size: {log: [1.6, 7]}
    minor: {uniform: [0.02, 0.25]}
    style: {log: [0.005, 0.08], chance: 0.5}
    categories: [2, 3, 4, 4, 5, 5, 5, 6, 7, 0]
    skew: {uniform: [0.2, 1.2]}
    floor: {uniform: [0, 1.2], chance: 0.4}
    careless: {uniform: [0, 0.1], chance: 0.3}
    extremity: {uniform: [0, 0.35]}
  many_scales:
    <<: *inventories
    disputed: 0
    weight: 1.5
    n: {log: [250, 3000]}
    r0: {log: [8, 36]}
    p: {log: [3, 9], times: r0, most: 200}
    cells: 200000
    uneven: {uniform: [0, 0.3], chance: 0.5}
    factor_correlation: {uniform: [0.05, 0.5]}
    varied: {uniform: [0, 0.25], chance: 0.6}
    cross: {uniform: [0, 0.12], chance: 0.6}
    scatter: {uniform: [0, 0.1]}
    facets: {log: [0.02, 0.15], chance: 0.3}
    minor: {uniform: [0.02, 0.2], chance: 0.5}
    gap: 1.8
    categories: [0, 0, 5, 6]
  batteries:
    kind: untidy scales
    disputed: 0.27
    weight: 4
    views: {rows: 0.6, covariance: 0.7, eigenvalues: 0.15}
    model: inventory
    n: {log: [90, 2500]}
    r0: {log: [1, 9]}
    p: {log: [2.8, 6.5], times: r0}
    loading: {uniform: [0.55, 0.85]}
    scatter: {uniform: [0.03, 0.14]}
    uneven: {uniform: [0, 0.6]}
    factor_correlation: {uniform: [0.1, 0.65]}
    varied: {uniform: [0.05, 0.25]}
    cross: {uniform: [0.02, 0.2]}
    facets: {log: [0.02, 0.2], chance: 0.5}
    facet_size: 1.6
    minor: {uniform: [0.02, 0.2]}
  right_or_wrong:
    kind: yes/no items
    disputed: 0.27
    weight: 5
    model: inventory
    n: {log: [100, 5000]}
    r0: {log: [1, 4.5], power: 1.4}
    p: {log: [5, 50], times: r0, most: 80}
    cells: 160000
    loading: {uniform: [0.4, 0.85]}
    scatter: {uniform: [0, 0.13]}
    factor_correlation: {uniform: [0, 0.6]}
    cross: {uniform: [0, 0.1], chance: 0.5}
    facets: {log: [0.03, 0.3], chance: 0.5}
    minor: {uniform: [0.02, 0.2], chance: 0.5}
    categories: 2
    skew: {uniform: [0.2, 2]}
    floor: {uniform: [-1, 1.9], chance: 0.6}
    guessing: {uniform: [0, 0.25], chance: 0.15}

  # Major factors over a tail of minor ones.
  sectors:
    <<: *inventories
    kind: tails
    weight: 5
    n: {log: [70, 900]}
    r0: {uniform: [3, 11]}
    p: {log: [8, 30], times: r0, most: 220}
    cells: 100000
    loading: {uniform: [0.45, 0.7]}
    scatter: {uniform: [0.15, 0.3]}
    uneven: {uniform: [0.3, 0.8]}
    factor_correlation: {uniform: [0, 0.3]}
    cross: {uniform: [0.1, 0.3]}
    facets: {uniform: [0.3, 1]}
    minor: {uniform: [0.1, 0.4]}
    style: 0
    categories: 0
    careless: 0
    extremity: 0
    gap: {log: [1.2, 1.6]}
    row_tails: {uniform: [4, 15], chance: 0.7}
    wild_cells: {choose: [[0.001, 8], [0.003, 6]], chance: 0.6}
  tails: &tails
    kind: tails
    disputed: 0.27
    weight: 7
    model: composite
    n: {log: [25, 800]}
    p: {log: [25, 2500]}
    cells: 90000
    r0: {log: [1, 11], most: 0.2}
    margin: {log: [4, 200]}
    spread: {uniform: [0, 2.5]}
    scores: [normal, normal, groups, groups, groups, skewed, uniform]
    pattern: [dense, dense, sparse, positive]
    variances: [equal, lognormal]
    links: [none, none, blocks]
    uneven_rows: {uniform: [0, 0.3]}
    minor: {log: [0.08, 0.8]}
    bend: {uniform: [0.05, 0.4], chance: 0.15}
    decay: {uniform: [0.6, 2]}
  short_tails:
    <<: *tails
    disputed: 0
    weight: 3
    cells: 150000
    margin: {log: [1.2, 4]}
    spread: {uniform: [1, 5]}
    minor: {log: [0.2, 0.6]}
    decay: {uniform: [0.3, 1.2]}
    bend: 0
  curves:
    <<: *tails
    weight: 1.5
    n: {log: [40, 1500]}
    p: {log: [6, 40]}
    r0: {log: [1, 6], most: 0.45}
    margin: {log: [3, 100]}
    ratio: {log: [2, 15]}
    spread: 0.5
    scores: [normal, heavy]
    pattern: smooth
    links: [none, chain]
    minor: {log: [0.03, 0.3]}
    row_tails: {uniform: [3, 10], chance: 0.5}

  # Chemistry and genomics.
  mixtures:
    kind: mixtures
    disputed: 0.27
    weight: 6
    model: mixture
    n: {log: [5, 350]}
    p: {log: [25, 700]}
    cells: 60000
    r0: {log: [1, 7.5], most: 0.35}
    amounts: [random, closed, levels, eluting]
    width: {log: [0.01, 0.2]}
    spread: {uniform: [0, 1.4]}
    uneven_rows: {uniform: [0, 0.6], chance: 0.5}
    background: {log: [0.05, 3], chance: 0.5}
    margin: {log: [5, 30000]}
    smoothing: {log: [0.4, 4], chance: 0.55}
    shot: {uniform: [0, 0.95], chance: 0.5}
    artefacts: {log: [0.006, 0.4], chance: 0.8}
    decay: {uniform: [1, 3]}
  genotypes:
    kind: genomics
    weight: 1.5
    model: genotypes
    n: {log: [50, 250]}
    p: {log: [500, 3000]}
    cells: 200000
    r0: {log: [0.85, 8], most: 0.08}
    fst: {log: [0.012, 0.08]}
    spread: {uniform: [0, 4], chance: 0.7}
    linked: {uniform: [2, 8], chance: 0.5}
    uneven: {uniform: [0, 0.4]}
    relatives: {uniform: [1, 6], chance: 0.4}
    admixed: [false, false, false, true]
  cell_types:
    kind: genomics
    weight: 1.2
    model: cell_types
    n: {log: [40, 500]}
    p: {log: [150, 1500]}
    cells: 120000
    r0: {log: [1, 12], most: 0.08}
    fold: {uniform: [0.6, 1.5]}
    markers: {uniform: [0.1, 0.4]}
    depth: {uniform: [0.25, 0.8]}
    level: {uniform: [-1.5, 4]}
    dispersion: {log: [0.01, 0.5]}
    uneven: {uniform: [0, 0.5]}
    graded: [false, false, true]
  topics:
    kind: genomics
    weight: 0.6
    model: counts
    n: {log: [80, 500]}
    p: {log: [40, 600]}
    cells: 80000
    r0: {log: [1, 10], most: 0.1}
    mean_count: {log: [3, 100]}
    depth: {uniform: [0.3, 1]}
