"""A Gradescope autograder for a lesson: the zip that a teacher uploads, and what runs there."""
