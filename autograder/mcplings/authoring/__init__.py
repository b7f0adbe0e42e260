"""Tools for those who write lessons and exercises: the build of the notebooks, the proof, and the mutation run."""
