"""`jiule admin`, and how it shows and saves what it gets."""
