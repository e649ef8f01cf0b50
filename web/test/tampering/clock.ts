/** Timers and a `Date` whose time passes only when it is told to. */

// The page redraws its countdown ten times a second, which would be most of a replay's work.
const SHORTEST_INTERVAL_MS = 500;

const channel = new MessageChannel();

/** Lets every promise that is ready run, with none of the delay of a real timer. */
const settle = () =>
  new Promise((done) => {
    channel.port1.onmessage = done;
    channel.port2.postMessage(0);
  });

export class Clock {
  private readonly timers = new Map<number, { atMs: number; everyMs?: number; run(): void }>();
  private lastId = 0;

  constructor(public nowMs: number) {}

  after(ms: number, run: () => void, everyMs?: number): number {
    this.timers.set(++this.lastId, { atMs: this.nowMs + Math.max(0, ms || 0), everyMs, run });
    return this.lastId;
  }

  async pass(ms: number): Promise<void> {
    const endMs = this.nowMs + ms;
    for (;;) {
      await settle();
      const [[id, timer] = []] = [...this.timers].sort(([, a], [, b]) => a.atMs - b.atMs);
      if (!id || !timer || timer.atMs > endMs) break;
      this.nowMs = timer.atMs;
      if (timer.everyMs) timer.atMs += timer.everyMs;
      else this.timers.delete(id);
      timer.run();
    }
    this.nowMs = endMs;
  }

  globals() {
    const now = () => Math.floor(this.nowMs);
    const clear = (id: number) => this.timers.delete(id);
    return {
      setTimeout: (run: () => void, ms = 0) => this.after(ms, run),
      setInterval: (run: () => void, ms: number) => {
        const everyMs = Math.max(ms, SHORTEST_INTERVAL_MS);
        return this.after(everyMs, run, everyMs);
      },
      requestAnimationFrame: (run: () => void) => this.after(0, run),
      clearTimeout: clear,
      clearInterval: clear,
      cancelAnimationFrame: clear,
      Date: class extends Date {
        static now = now;
        constructor(atMs = now()) {
          super(atMs);
        }
      },
    };
  }
}
