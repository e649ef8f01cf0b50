"""What each operation does, by subject. Each method has its operation's name."""
