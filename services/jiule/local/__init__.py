"""Runs the whole product on one machine, with the programs that it needs."""
