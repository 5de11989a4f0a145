# conda env create --file envs/conda.yaml && conda activate rankgap && pip install --no-deps .
name: rankgap
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - charset-normalizer>=3.4.2
  - loky>=3.5
  - matplotlib-base>=3.9
  - numba>=0.61
  - numpy>=2.0
  - openpyxl>=3.1.5
  - pandas>=2.2.3
  - psutil>=6
  - pyarrow>=19
  - pyyaml>=6.0.1
  - rich>=13.8
  - scikit-learn>=1.6
  - scipy>=1.15
  - threadpoolctl>=3.5
  - typer>=0.15
  - pip
  # conda-forge has no Snakemake.
  - pip:
      - pyreadstat>=1.3.3
      - python-calamine>=0.12
      - snakemake[reports]>=9.27
      - snakemake-executor-plugin-slurm>=2.8
