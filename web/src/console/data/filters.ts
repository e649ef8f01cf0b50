import { useNavigate, useSearchParams } from "react-router";
import { withQuery } from "./api";

export type Filters = Record<string, string | undefined>;

/** A screen's filters and its page are in its address, so they survive Back, reloading and sharing. */
export function useFilters() {
  const [search] = useSearchParams();
  const navigate = useNavigate();
  const filters: Filters = Object.fromEntries(search);
  const setFilters = (changes: Filters) => {
    // From the address itself, which may have changed since this render.
    const now = Object.fromEntries(new URLSearchParams(location.hash.split("?")[1]));
    const next = withQuery("", { ...now, page: undefined, ...changes });
    navigate({ search: next }, { replace: !("page" in changes) });
  };
  return [filters, setFilters] as const;
}
