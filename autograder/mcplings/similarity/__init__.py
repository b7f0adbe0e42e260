"""Finds answers that are much like the reference, or like each other. It never changes a score."""
