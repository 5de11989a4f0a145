# snakemake --profile profiles/slurm
# Needs the `slurm` extra. Add your site's slurm_account and slurm_partition to default-resources.

executor: slurm
jobs: 50
# Draws and estimators are submitted, in groups of about `submission_seconds` that each use one core.
# Tables, plots and the library's millisecond methods run here.
cores: 1
local-cores: 1
# The rules ask for memory and time by n and p, and double both on each retry.
retries: 2
default-resources:
  mem_mb: 1000
  runtime: 10
latency-wait: 60
