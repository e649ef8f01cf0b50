/** The HTTP API. Like the rest of this folder, it needs `fetch` and `WebSocket`, but no DOM. */

/** An RFC 9457 problem. `status` is 0 when the server could not be reached. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    detail: string,
    /** For programs, where the status does not say enough. */
    readonly reason = "",
    /** The whole problem, with any other members that it has. */
    readonly members: Record<string, unknown> = {},
  ) {
    super(detail);
  }

  /** Whether the same request may work in a moment. */
  get passing(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export interface RequestOptions {
  method?: string;
  body?: unknown;
  token?: string;
  /** How long to wait for the answer to begin. 15 if absent. */
  seconds?: number;
  headers?: Record<string, string>;
  /** Stops the request, and the reading of its answer. */
  signal?: AbortSignal;
}

/** Returns the response if it is a success, and throws a `Problem` otherwise. */
export async function send(url: string, options: RequestOptions = {}): Promise<Response> {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), 1000 * (options.seconds ?? 15));
  options.signal?.addEventListener("abort", () => abort.abort());
  let response: Response;
  try {
    response = await fetch(url, {
      method: options.method ?? (options.body ? "POST" : "GET"),
      headers: {
        ...options.headers,
        ...(options.token && { Authorization: `Bearer ${options.token}` }),
      },
      body: options.body ? JSON.stringify(options.body) : undefined,
      signal: abort.signal,
    });
  } catch {
    throw new Problem(0, "the server cannot be reached");
  } finally {
    clearTimeout(timer);
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const detail = problem.detail ?? response.statusText;
  throw new Problem(response.status, detail, problem.reason, problem);
}

export async function request<Body>(url: string, options?: RequestOptions): Promise<Body> {
  const response = await send(url, options);
  return response.status === 204 ? (undefined as Body) : response.json();
}
