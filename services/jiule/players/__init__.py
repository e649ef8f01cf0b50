"""Who the players are, in the gateway's schema. The gateway and the office both work on it."""
