"""Grading code that nobody has read, on Linux. There are two walls.

bubblewrap puts the grader's worker where it has a loopback of its own and sees little but Python:
    grader -> view -> worker, which a watchdog holds to the caps
Inside that, each process of an answer is forked into namespaces from which it cannot see the worker or the checks:
    worker -> forkserver -> the answer

This file imports nothing, because the fork server must stay free of pytest and the checks.
"""
