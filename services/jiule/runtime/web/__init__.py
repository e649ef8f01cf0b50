"""What the gateway and the office share of HTTP."""
