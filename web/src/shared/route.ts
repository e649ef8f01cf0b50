import { signal } from "@preact/signals";

const read = () => location.hash.split("/").slice(1).map(unescaped);

function unescaped(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** The parts of the address after "#/". */
export const route = signal(read());

addEventListener("hashchange", () => {
  route.value = read();
});
