/** A key that is held down presses a control once, and does not go on to press what follows it. */

addEventListener(
  "keydown",
  (event) => {
    const isOnControl = (event.target as Element).closest("button, summary, [type=checkbox]");
    // Elsewhere, the space bar types or scrolls.
    const presses = event.key === "Enter" || (event.key === " " && isOnControl);
    if (event.repeat && presses) event.preventDefault();
  },
  { capture: true },
);
