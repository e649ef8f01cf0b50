"""The limit for Python: the bare loop of send_loop.c, which reads nothing and keeps no state."""

import os
import select
import socket
import sys
import time
from itertools import repeat

port, size, period_ms = map(int, sys.argv[1:])
frame = b"\x82\x7e" + size.to_bytes(2) + b"MARK".ljust(size, b".")
door, descriptors = socket.create_server(("127.0.0.1", port), backlog=4096), []
due = time.monotonic()
while True:
    due += period_ms / 1000
    while select.select([door], [], [], max(0, due - time.monotonic()))[0]:
        client, _ = door.accept()
        if client.recv(4096):
            client.send(b"HTTP/1.1 101 Switching Protocols\r\n\r\n")
            descriptors.append(client.detach())
    try:
        list(map(os.write, descriptors, repeat(frame)))
    except ConnectionError:
        break
