"""nbgrader's gradebook as a view of the record, and what a teacher changes in it as new facts.

A table of ours in the gradebook holds what we last wrote there. Whatever differs from that, the teacher did.
"""
