cores: all
rerun-incomplete: true
scheduler: greedy  # it follows the priorities, so long jobs start first
