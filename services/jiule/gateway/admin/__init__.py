"""The operator API and its console, on a port of their own."""
