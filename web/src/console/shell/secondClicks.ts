/**
 * The first click of a double click can take a row away, close a list or open a dialog. The second
 * would then press whatever has come under the pointer, so it is dropped.
 */

const CONTROLS = "button, a, label, li, td, .ant-select, .ant-select-item, .ant-picker";
/** Some browsers do not count a finger's taps. */
const DOUBLE_TAP = { ms: 350, pixels: 20 };

let first: { event: MouseEvent; control: Element; words: string | null } | undefined;
let isTouch = false;
let isDropped = false;

function isSecond(event: MouseEvent, { timeStamp, clientX, clientY }: MouseEvent): boolean {
  const pixels = Math.hypot(event.clientX - clientX, event.clientY - clientY);
  const isQuick = event.timeStamp - timeStamp < DOUBLE_TAP.ms && pixels < DOUBLE_TAP.pixels;
  return event.detail > 1 || (isTouch && isQuick);
}

function drop(event: Event): void {
  if (!isDropped) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

function pressed(event: MouseEvent): void {
  const control = (event.target as Element).closest(CONTROLS) ?? (event.target as Element);
  const words = control.textContent;
  const isOther = first?.control !== control || first.words !== words;
  isDropped = !!first && isOther && isSecond(event, first.event);
  if (!isDropped) first = { event, control, words };
  drop(event);
}

function clicked(event: MouseEvent): void {
  drop(event);
  isDropped = false;
}

/** An Enter that is held down would go on to press what its first stroke has shown. */
function keyed(event: KeyboardEvent): void {
  isDropped = false;
  const isTyping = event.target instanceof HTMLTextAreaElement;
  if (event.key === "Enter" && event.repeat && !isTyping) event.preventDefault();
}

export function dropSecondClicks(): void {
  const early = { capture: true };
  addEventListener("pointerdown", (event) => (isTouch = event.pointerType !== "mouse"), early);
  addEventListener("keydown", keyed, early);
  addEventListener("mousedown", pressed, early);
  addEventListener("mouseup", drop, early);
  addEventListener("click", clicked, early);
}
