"""What players see of each other: seats, the list of players, phrases and leaderboards."""
