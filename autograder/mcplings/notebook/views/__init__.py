"""Views of a learner's own server. Each has a static form, for a notebook that is read without a kernel."""
