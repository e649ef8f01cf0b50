/** The second half of a double tap must not land on something that has only just appeared. */

import { signal } from "@preact/signals";

const DOUBLE_TAP_MS = 600;
const SAME_SPOT_PIXELS = 32;

let last: MouseEvent | undefined;
let beforeLast: MouseEvent | undefined;

addEventListener(
  "click",
  (event) => {
    [beforeLast, last] = [last, event];
  },
  { capture: true },
);

/** Whether the tap in hand follows one on the same spot that was meant for something else. */
export function isStray(): boolean {
  if (!last?.detail || !beforeLast) return false;
  const apart = Math.hypot(last.clientX - beforeLast.clientX, last.clientY - beforeLast.clientY);
  const soon = last.timeStamp - beforeLast.timeStamp < DOUBLE_TAP_MS;
  return soon && apart < SAME_SPOT_PIXELS && !(beforeLast.target as Element).closest?.(".area");
}

/** The buttons beside the chips trade places and meanings, so they all rest after any is tapped. */
export const resting = signal(false);

export function once(action: () => void): () => void {
  return () => {
    if (resting.value || isStray()) return;
    resting.value = true;
    setTimeout(() => {
      resting.value = false;
    }, DOUBLE_TAP_MS);
    action();
  };
}
