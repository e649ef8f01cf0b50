import { effect, type Signal, signal } from "@preact/signals";

/** A signal that outlives the page, and follows other tabs. Without storage it is only a signal. */
export function stored<Value>(name: string, fallback: Value): Signal<Value> {
  const key = `jiule.${name}`;
  const read = (): Value => {
    try {
      return JSON.parse(localStorage.getItem(key) ?? "") as Value;
    } catch {
      return fallback;
    }
  };
  const value = signal(read());
  let known = value.peek();
  addEventListener("storage", (event) => {
    if (event.key !== key) return;
    known = read();
    value.value = known;
  });
  effect(() => {
    if (value.value === known) return;
    known = value.value;
    try {
      localStorage.setItem(key, JSON.stringify(known));
    } catch {
      // Storage is blocked in some embedded frames.
    }
  });
  return value;
}
