"""Other programs as our children: starting them, reading their pipes, waiting for them and ending them."""
