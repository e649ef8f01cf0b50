import { unrounded } from "../../shared/language";

const COLOURS = ["#2265b3", "#1d7a45", "#b3232c", "#6b35a8", "#23262e", "#9a5a08"];

/** `rank` is its place among the table's chips, from the smallest. */
export function Chip({ value, rank }: { value: number; rank: number }) {
  const label = unrounded(value).replace(/^(\d),000$/, "$1000");
  // A value that has no short form is broken after the comma nearest its middle.
  const cut = label.length > 7 ? label.indexOf(",", label.length / 2 - 2) + 1 : 0;
  const lines = cut ? [label.slice(0, cut), label.slice(cut)] : [label];
  const size = Math.min(
    label.length > 3 ? 13 : 15,
    66 / Math.max(...lines.map((one) => one.length)),
  );
  return (
    <svg class="chip" viewBox="0 0 60 60" aria-hidden="true">
      <circle cx="30" cy="30" r="29" fill={COLOURS[rank]} />
      <circle class="edge" cx="30" cy="30" r="26" pathLength="48" />
      <circle cx="30" cy="30" r="20" fill="#0003" stroke="#fff9" stroke-dasharray="2 2" />
      {lines.map((line, at) => (
        <text key={at} x="30" y={35 + size * (at - (lines.length - 1) / 2)} font-size={size}>
          {line}
        </text>
      ))}
    </svg>
  );
}
