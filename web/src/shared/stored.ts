import { effect, type Signal, signal } from "@preact/signals-core";

/**
 * A signal that outlives the page. In `localStorage` it follows other tabs, and in `sessionStorage`
 * it is this tab's own. Without storage it is only a signal.
 */
export function stored<Value>(
  name: string,
  fallback: Value,
  where: "localStorage" | "sessionStorage" = "localStorage",
): Signal<Value> {
  const key = `jiule.${name}`;
  const read = (): Value => {
    try {
      return JSON.parse(window[where].getItem(key) ?? "") as Value;
    } catch {
      return fallback;
    }
  };
  const value = signal(read());
  let known = value.peek();
  addEventListener("storage", (event) => {
    if (event.key !== key || where !== "localStorage") return;
    known = read();
    value.value = known;
  });
  effect(() => {
    if (value.value === known) return;
    known = value.value;
    try {
      window[where].setItem(key, JSON.stringify(known));
    } catch {
      // Storage is blocked in some embedded frames.
    }
  });
  return value;
}

/** The gateway fills the mark in. The path tells an installation from a copy of it. */
const here = () =>
  document.querySelector<HTMLMetaElement>("meta[name=installation]")?.content +
  new URL(".", location.href).pathname;

/** The same, for what belongs to this installation. Others at the host share the storage. */
export const storedHere: typeof stored = (name, fallback, where) =>
  stored(`${name}@${here()}`, fallback, where);
