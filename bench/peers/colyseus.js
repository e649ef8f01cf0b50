// One room, broadcasting bytes, with state patches turned off.
import { Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";

const [port, size, periodMs] = process.argv.slice(2).map(Number);
const payload = new TextEncoder().encode("MARK".padEnd(size, "."));

class Table extends Room {
  patchRate = null;
  autoDispose = false;

  onCreate() {
    setInterval(() => this.broadcastBytes("s", payload, {}), periodMs);
  }
}

// Pings as rare as the others'.
const server = new Server({ transport: new WebSocketTransport({ pingInterval: 25_000 }), greet: false });
server.define("table", Table);
await server.listen(port, "127.0.0.1", 4096);
