// As its docs advise for speed: WebSocket only, bufferutil, and the request thrown away.
// The payload is text, since Socket.IO sends a binary one as two frames.
import { createServer } from "node:http";
import { Server } from "socket.io";

const [port, size, periodMs] = process.argv.slice(2).map(Number);
const http = createServer();
const io = new Server(http, { transports: ["websocket"], serveClient: false });
io.engine.on("connection", (raw) => {
  raw.request = null;
});
io.on("connection", (socket) => socket.join("table"));
const payload = "MARK".padEnd(size, ".");
setInterval(() => io.to("table").emit("s", payload), periodMs);
http.listen(port, "127.0.0.1", 4096);
