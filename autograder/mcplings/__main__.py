"""`python -m mcplings`."""

from mcplings.cli import main

main()
