/** What lies over the page: one panel, and one short message. */

import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";

export const panel = signal<ComponentChildren>(undefined);
export const toast = signal("");

export function show(content?: ComponentChildren): void {
  panel.value = content;
}

let timer: ReturnType<typeof setTimeout>;

export function say(text: string): void {
  toast.value = text;
  clearTimeout(timer);
  timer = setTimeout(() => {
    toast.value = "";
  }, 3500);
}
