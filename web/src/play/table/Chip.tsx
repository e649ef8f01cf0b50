import { unrounded } from "../../shared/language";

const COLOURS = ["#2265b3", "#1d7a45", "#b3232c", "#6b35a8", "#23262e", "#9a5a08"];

/** `rank` is its place among the table's chips, from the smallest. */
export function Chip({ value, rank }: { value?: number; rank: number }) {
  const label = value ? unrounded(value).replace(/^(\d),000$/, "$1000") : "";
  return (
    <svg class="chip" viewBox="0 0 60 60" aria-hidden="true">
      <circle cx="30" cy="30" r="29" fill={COLOURS[rank]} />
      <circle class="edge" cx="30" cy="30" r="26" pathLength="48" />
      <circle cx="30" cy="30" r="20" fill="#0003" stroke="#fff9" stroke-dasharray="2 2" />
      <text x="30" y="35" font-size={label.length > 3 ? Math.min(13, 66 / label.length) : 15}>
        {label}
      </text>
    </svg>
  );
}

/** A heap that grows with the total, and lies the same way each time that it is drawn. */
export function Heap({ total, values, seed }: { total: bigint; values: number[]; seed: number }) {
  const heap: number[] = [];
  let left = Number(total);
  for (let rank = values.length - 1; rank >= 0; rank--) {
    const count = Math.floor(left / values[rank]);
    left -= count * values[rank];
    heap.push(...Array(Math.min(count, 4)).fill(rank));
  }
  return (
    <span class="heap">
      {heap.slice(0, 12).map((rank, at) => {
        const [turn, reach] = [seed + at * 2.4, Math.sqrt(at / 12)];
        const place = {
          left: `${50 + 36 * reach * Math.cos(turn)}%`,
          top: `${50 + 34 * reach * Math.sin(turn)}%`,
        };
        return (
          <span key={`${turn}-${rank}`} style={place}>
            <Chip rank={rank} />
          </span>
        );
      })}
    </span>
  );
}
