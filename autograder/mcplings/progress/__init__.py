"""What a learner has tried, kept in SQLite in the workspace."""
