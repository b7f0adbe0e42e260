"""Lesson 25's eval: labelled questions, two sets of tools that can do the same things, and the scoring."""
