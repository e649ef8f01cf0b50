"""Who a player is: names, passwords, sessions and tokens."""
