"""Shares out the gateway's time, so that no client can slow another's bets."""
