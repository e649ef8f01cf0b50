"""The SQL of operators' work, by subject."""
