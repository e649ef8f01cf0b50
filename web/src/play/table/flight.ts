/** Moves chips and cards across the table. Only transforms change, so the page is not laid out again. */

const stillness = matchMedia("(prefers-reduced-motion: reduce)");

function offsetTo(element: Element, other: Element): string {
  const [here, there] = [element.getBoundingClientRect(), other.getBoundingClientRect()];
  const x = there.x + there.width / 2 - here.x - here.width / 2;
  const y = there.y + there.height / 2 - here.y - here.height / 2;
  return `translate(${x}px, ${y}px)`;
}

function fly(element: Element, frames: Keyframe[], delay: number, duration: number): void {
  if (stillness.matches || document.hidden) return;
  element.animate(frames, {
    delay,
    duration,
    easing: "cubic-bezier(.2,.6,.3,1)",
    fill: "backwards",
  });
}

export function flyFrom(
  element: Element | null,
  source?: Element | null,
  delay = 0,
  duration = 450,
): void {
  if (!element || !source) return;
  const start = { transform: offsetTo(element, source), opacity: 0 };
  fly(element, [start, { opacity: 1, offset: 0.1 }, { transform: "none" }], delay, duration);
}

/** The element's own style must already hide it, for when it has arrived. */
export function flyTo(element: Element | null, target?: Element | null, delay = 0): void {
  if (!element || !target) return;
  const end = { transform: offsetTo(element, target), opacity: 0 };
  fly(element, [{ transform: "none", opacity: 1 }, { opacity: 1, offset: 0.9 }, end], delay, 650);
}
