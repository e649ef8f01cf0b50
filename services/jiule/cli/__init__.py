"""The `jiule` command. Each command imports what it needs when it runs, so all start fast."""
