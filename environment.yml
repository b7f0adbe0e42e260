# From the top of the checkout: micromamba create -f environment.yml (or conda env create -f environment.yml)
name: mcplings
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13 # Binder reads only this form, and would otherwise start from 3.10.
  - git # for lesson 8
  - pip
  - pip:
      - . # pyproject.toml holds the libraries and their versions
