# Add your own `slurm_account` and `slurm_partition` under `default-resources` if they are needed.
executor: slurm
jobs: 200
local-cores: 2
retries: 2  # each retry doubles a job's memory and run time
keep-going: true
rerun-incomplete: true
latency-wait: 60
scheduler: greedy
resources:
  node_cores: 64  # the most threads that one job may ask for
