from contextlib import asynccontextmanager

from aiohttp import web

from jiule.local.children import free_port


@asynccontextmanager
async def serving(handler):
    """Yields the URL of a loopback server that gives every request to `handler`."""
    await (runner := web.ServerRunner(web.Server(handler), shutdown_timeout=0.1)).setup()
    await web.TCPSite(runner, "127.0.0.1", port := free_port()).start()
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
        await runner.cleanup()
