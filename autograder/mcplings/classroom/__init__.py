"""mcplings inside nbgrader."""
