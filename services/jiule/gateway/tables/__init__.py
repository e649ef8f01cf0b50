"""This gateway's view of each table: its newest state, who is at it, and their results."""
