"""uWebSockets' own publish and subscribe, through socketify. npm has no build of it."""

import sys

from socketify import App, AppListenOptions, CompressOptions, OpCode

port, size, period_ms = map(int, sys.argv[1:])
payload = b"MARK".ljust(size, b".")
app = App()
app.ws("/*", {"compression": CompressOptions.DISABLED, "open": lambda ws: ws.subscribe("table")})
app.listen(AppListenOptions(port=port, host="127.0.0.1"), lambda _: None)
# On libuv's loop alone. Under asyncio, socketify polls, which would count against it.
loop = app.loop.uv_loop
timer = loop.create_timer(
    1, period_ms, lambda _: app.publish("table", payload, OpCode.BINARY), None
)
loop.run()
