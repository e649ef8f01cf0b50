"""The back office: the console, the operator API, exports and reports."""
