"""The game itself, as in docs/rules.md. Pure: no I/O and no clock."""
