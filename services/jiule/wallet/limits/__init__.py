"""The limits that players set on their own play."""
