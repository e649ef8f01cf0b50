"""Owns the rooms, the phase clock, the banker's seat and queue, and the results."""
