/** The second half of a double tap must not land on something that has only just appeared. */

import { signal } from "@preact/signals";

const DOUBLE_TAP_MS = 600;
const SAME_SPOT_PIXELS = 32;

let last: { event: MouseEvent; wasOnArea: boolean } | undefined;
let stray = false;

addEventListener(
  "click",
  (event) => {
    // Areas are tapped many times on purpose.
    const before = last?.wasOnArea ? undefined : last?.event;
    stray = Boolean(event.detail && before && isDoubleTap(before, event));
    last = { event, wasOnArea: Boolean((event.target as Element).closest(".area")) };
  },
  { capture: true },
);

function isDoubleTap(first: MouseEvent, second: MouseEvent): boolean {
  const apart = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY);
  // The system counts a mouse's clicks at the speed that its user has set.
  const isQuick = second.detail === 2 || second.timeStamp - first.timeStamp < DOUBLE_TAP_MS;
  return isQuick && apart < SAME_SPOT_PIXELS;
}

/** Whether the tap in hand follows one on the same spot that was meant for something else. */
export const isStray = () => stray;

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
