import { useEffect, useState } from "preact/hooks";

export interface Loaded<Value> {
  value?: Value;
  error?: Error;
}

/**
 * Loads again when a key changes, and every `everyMs` if given, which may depend on the last value.
 * An error keeps the last value.
 */
export function useLoaded<Value>(
  load: () => Promise<Value>,
  keys: unknown[],
  everyMs?: number | ((last?: Value) => number),
) {
  const [loaded, setLoaded] = useState<Loaded<Value>>({});
  useEffect(() => {
    let wanted = true;
    let timer: ReturnType<typeof setTimeout>;
    let last: Value | undefined;
    const run = async () => {
      try {
        last = await load();
        if (wanted) setLoaded({ value: last });
      } catch (error) {
        if (wanted) setLoaded(({ value }) => ({ value, error: error as Error }));
      }
      const waitMs = typeof everyMs === "function" ? everyMs(last) : everyMs;
      if (wanted && waitMs) timer = setTimeout(run, waitMs);
    };
    void run();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, keys);
  return loaded;
}

export interface Page<Item> {
  items: Item[];
  /** Empty on the last page. */
  cursor: string;
}

/** A list that grows by a page each time `more` is called. */
export function usePages<Item>(load: (cursor: string) => Promise<Page<Item>>) {
  const [before, setBefore] = useState<Page<Item>>({ items: [], cursor: "" });
  const { value, error } = useLoaded(async () => {
    const page = await load(before.cursor);
    return { items: [...before.items, ...page.items], cursor: page.cursor };
  }, [before]);
  return { items: value?.items, error, more: value?.cursor ? () => setBefore(value) : undefined };
}
