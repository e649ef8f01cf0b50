"""Exports. They are made in a process of their own, so that no bet waits for one."""
