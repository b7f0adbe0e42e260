"""What is wrong with this machine, and the fix. A finding holds no secret, so it can go into a bug report."""
