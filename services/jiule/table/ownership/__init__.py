"""Which replica runs which table."""
