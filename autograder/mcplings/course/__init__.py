"""What lessons and exercises exist, and how an answer is read out of a file or a notebook."""
