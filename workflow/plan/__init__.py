"""From the config to files, chunks, stamps and resources. This runs in Snakemake itself."""
