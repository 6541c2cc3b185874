# The conda route. It installs the versions that requirements.txt pins, as `make setup` does.
name: modeltradeoff
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - immutables=0.21  # pip would have to compile it
  - pip
  - pip:
      - -r requirements.txt
      - -e .
