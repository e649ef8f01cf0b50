"""What an operator gives a service: the settings file, and secrets."""
