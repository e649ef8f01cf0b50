"""What the table service measures, logs and traces."""
