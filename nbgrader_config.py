"""Plugs the mcplings engine into nbgrader, for the course in this folder."""

from pathlib import Path

from mcplings.classroom.config import configure

configure(get_config(), Path(__file__).resolve().parent)
