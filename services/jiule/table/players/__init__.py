"""Who is at a table, and what they ask of it."""
