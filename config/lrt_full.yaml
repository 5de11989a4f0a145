# The full grid for Figures 3 and 4 and the selection study:
#     snakemake --cores N lrt_paper --configfile config/lrt_full.yaml
lrt:
  curves:
    figure_3: &full
      N: [100, 500, 1000, 2000]
      i: [8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23]
    figure_4: *full
