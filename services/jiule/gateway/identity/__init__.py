"""Signing up and in: passwords, usernames, and who holds a token."""
