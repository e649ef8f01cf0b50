"""uWebSockets' own publish and subscribe, through socketify. npm has no build of it."""

import sys

from socketify import App, AppListenOptions, CompressOptions, OpCode

port, size, period_ms = map(int, sys.argv[1:])
payload = b"MARK".ljust(size, b".")
app = App()
app.ws("/*", {"compression": CompressOptions.DISABLED, "open": lambda ws: ws.subscribe("table")})


def publish(due):
    app.publish("table", payload, OpCode.BINARY)
    app.loop.loop.call_at(due + period_ms / 1000, publish, due + period_ms / 1000)


app.listen(AppListenOptions(port=port, host="127.0.0.1"), lambda _: None)
app.loop.loop.call_soon(publish, app.loop.loop.time())
app.run()
