"""One module for each guardrail. None of them knows about the others' order: pipeline.py does."""
