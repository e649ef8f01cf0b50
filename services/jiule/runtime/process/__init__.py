"""The process itself: its life, its logs, its metrics and its HTTP listener."""
