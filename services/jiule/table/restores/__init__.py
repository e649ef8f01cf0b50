"""Notices that the database has been restored, and halts the tables."""
