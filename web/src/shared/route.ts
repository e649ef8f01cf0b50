import { signal } from "@preact/signals";

/** The parts of the address after "#/". */
export const routeNow = () => location.hash.split("/").slice(1).map(unescaped);

function unescaped(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export const route = signal(routeNow());

addEventListener("hashchange", () => {
  route.value = routeNow();
});
