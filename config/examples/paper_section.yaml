# A methods paper's simulation section: own data, own estimator with a sweep, and a rival in R.
#     snakemake --cores 2 studies --configfile config/examples/paper_section.yaml
# It needs Rscript. Without R, take broken_stick out of `methods`.

generators: [banded.py]
estimators:
  - twice_the_mean.py
  - {path: broken_stick.py, reads: [broken_stick.R]}

labels:
  twice_the_mean: Ours
  broken_stick: Broken stick
  times: \(\tau\)

figures: {width: 6.5, font: serif, font_size: 9}

studies:
  banded_noise:
    caption: Noise with the band weight \(\beta\), for \(p < n\) and \(p > n\)
    label: tab:banded
    model: banded
    size: [[100, 50], [50, 100]]
    r0: 3
    beta: [0, 0.2, 0.4, 0.6]
    strength: 0.4
    methods: [twice_the_mean, ed, er, broken_stick]
    options: {twice_the_mean: {times: [3, 4, 5]}}
    baseline: ed
    replicates: 200
