"""The load generator: light sockets that send on a schedule, so that stalls show."""
