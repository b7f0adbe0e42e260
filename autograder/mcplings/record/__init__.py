"""A class's record: facts that are only ever added, and the pure functions that turn them into grades."""
