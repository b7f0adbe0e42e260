"""What a learner sees and calls in a notebook."""

from mcplings.notebook.setup import save_program, start_services, stdio

__all__ = ["save_program", "start_services", "stdio"]
