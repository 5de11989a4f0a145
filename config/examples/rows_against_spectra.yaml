# The recommended estimator on some of the paper's settings, from spectra and from whole matrices:
#     snakemake --cores 2 studies --configfile config/examples/rows_against_spectra.yaml
studies:
  from_spectra: &weakest
    r0: 5
    methods: [auto]
    replicates: 200
    gap_table: false
    gap_figure: false
    tables:
      "1": {noise: [H1, H2, H3], size: [[1000, 250], [400, 600]], lambda_r0: 2}
      "2": {size: [[300, 900], [240, 1200]], lambda_r0: [5, 10]}
  from_rows: {<<: *weakest, draws: matrices}
