# From the top of the checkout: micromamba create -f environment.yml (or conda env create -f environment.yml)
name: mcplings
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15
  - git # for lesson 8
  - pip
  - pip:
      - . # pyproject.toml holds the libraries and their versions
