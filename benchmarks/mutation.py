"""Grades the mutants of the reference answers, as `mcplings mutate` does."""

import sys

from mcplings.cli import main

if __name__ == "__main__":
    sys.argv.insert(1, "mutate")
    main()
