"""A learner's folder, and the programs in it."""

from mcplings.workspace.folder import Workspace

__all__ = ["Workspace"]
