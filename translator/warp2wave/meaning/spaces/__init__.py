"""Execution spaces: whether a function is marked for the host, the device or both."""
