"""Grading a whole class: reading what was handed in, and spreading the work over workers."""
