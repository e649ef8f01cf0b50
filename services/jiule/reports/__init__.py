"""Self-contained HTML reports, and the statistics of the one on randomness."""
