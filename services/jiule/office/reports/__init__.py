"""The reports, and the running totals that they are read from."""
