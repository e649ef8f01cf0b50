"""Moves old rounds from the database to files, and looks things up in those files."""
