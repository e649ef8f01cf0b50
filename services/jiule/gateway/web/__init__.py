"""The public HTTP API and the page."""
