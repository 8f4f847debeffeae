"""Tests of a Python function: the assertions, and the processes that serve it to the binary."""
