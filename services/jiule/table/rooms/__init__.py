"""The rooms as they now stand: the settings file, with what operators have changed on top."""
