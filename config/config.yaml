# What is run. README.md in this directory describes every key.
datasets:
  [adult, bank, magic, mushroom, musk, german, fico, fico_binary, fico_slides, compas,
   compas_regression]
protocol: fast
seed: 40
