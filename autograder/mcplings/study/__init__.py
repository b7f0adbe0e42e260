"""What a learner does to an exercise: grade it, take hints, go back, and watch a file."""
