"""What every other part builds on: errors that read as one line, and files that are written whole."""
