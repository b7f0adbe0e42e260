"""Generators of inputs, a module for each kind. Each takes a Random first, and builds its input from the meaning."""
