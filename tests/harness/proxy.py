"""A loopback TCP proxy that can go silent, as a cut cable does."""

import asyncio
from contextlib import suppress

from jiule.local.children import free_port


class Proxy:
    def __init__(self, target_port, host="127.0.0.1", port=None):
        self.target_port = target_port
        self.host, self.port = host, port or free_port()
        self.address = f"{host}:{self.port}"
        self.connections = 0
        """How many there have been."""
        self._flowing = asyncio.Event()
        self._flowing.set()
        self._tasks = set()
        self.round_trips = 0
        """How often the far end has begun to answer."""
        self._asked = False

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, self.host, self.port)
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.reset()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def cut(self):
        """Connections are still accepted, but no byte passes until `mend`."""
        self._flowing.clear()

    def mend(self):
        self._flowing.set()

    def reset(self):
        """Ends every connection, and loses whatever was on its way."""
        for task in self._tasks:
            task.cancel()

    async def _serve(self, reader, writer):
        self._tasks.add(asyncio.current_task())
        self.connections += 1
        writers = [writer]
        try:
            with suppress(OSError, asyncio.CancelledError):
                far_reader, far_writer = await asyncio.open_connection(
                    "127.0.0.1", self.target_port
                )
                writers.append(far_writer)
                await asyncio.gather(
                    self._pump(reader, far_writer, True), self._pump(far_reader, writer, False)
                )
        finally:
            for one in writers:
                one.transport.abort()
            self._tasks.discard(asyncio.current_task())

    async def _pump(self, reader, writer, asking):
        with suppress(OSError, RuntimeError):
            while data := await reader.read(65536):
                await self._flowing.wait()
                self.round_trips += self._asked and not asking
                self._asked = asking
                writer.write(data)
                await writer.drain()
        await self._flowing.wait()
        writer.close()
