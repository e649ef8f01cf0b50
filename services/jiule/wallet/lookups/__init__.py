"""What the console's screens ask of the wallet. It only reads."""
