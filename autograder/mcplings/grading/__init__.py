"""From an answer's text to a Report. The checks run in a worker process, so nothing here imports pytest."""
