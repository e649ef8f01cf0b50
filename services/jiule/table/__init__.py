"""Owns the rooms, the phase clock, the banker and the queue to bank, and the results."""
