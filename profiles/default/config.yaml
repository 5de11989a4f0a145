# Snakemake reads this file by itself, also beside another profile.

# Jobs start from threads and run in reused worker processes (workflow/plan/jobs.py).
# Without this, each of about a thousand jobs would start Snakemake again, at a second apiece.
force-use-threads: true
# The default scheduler solves an integer programme, which costs more than most jobs here.
scheduler: greedy
# Weighing every ready job at each step would take quadratic time.
scheduler-subsample: 32
rerun-incomplete: true
show-failed-logs: true
# The reason for a summary job lists every one of its inputs. `--quiet host` shows reasons again.
quiet: [reason]
