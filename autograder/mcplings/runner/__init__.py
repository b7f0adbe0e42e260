"""Starting an answer in a process of its own, and speaking to it.

launcher -> forkserver or a new Python -> bootstrap -> the answer
process: its pipes and its deadline.  session: JSON-RPC over them.  diagnosis: why it went wrong.

This file imports nothing, because the fork server must stay free of pytest and the checks.
"""
