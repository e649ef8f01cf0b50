"""Recomputes the books from the facts. It alone reads every schema, and only notes faults."""
