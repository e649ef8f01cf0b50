"""The WebSocket: requests in, table states and results out."""
