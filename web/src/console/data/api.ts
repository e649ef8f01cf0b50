/** The operator API. Every screen reads through `useRead`, which keeps it up to date. */

import { type DescMessage, fromJson, type JsonValue, type MessageShape } from "@bufbuild/protobuf";
import { useQuery } from "@tanstack/react-query";
import { useRef } from "react";
import { Problem, type RequestOptions, send } from "../../client/http";
import { bearer, noteRefused } from "./session";

export type Query = Record<string, string | number | bigint | undefined>;

/** Escapes each value, as in path`players/${id}`. */
export const path = (parts: TemplateStringsArray, ...values: (string | bigint)[]) =>
  String.raw(parts, ...values.map((value) => encodeURIComponent(`${value}`)));

export function withQuery(address: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const search = `${new URLSearchParams(given.map(([key, value]) => [key, `${value}`]))}`;
  return search ? `${address}?${search}` : address;
}

export function codeOf(error: unknown): string {
  return error instanceof Problem ? `${error.members.code ?? error.reason}` : "";
}

/** The gateway itself said no. After any other failure, an action may still have been done. */
export function isRefusal(error: unknown): boolean {
  return error instanceof Problem && [403, 404, 409, 422].includes(error.status) && !!codeOf(error);
}

let aheadMs = 0;

/** To within a second or so, however wrong this machine's clock is. */
export const serverNowMs = () => Date.now() + aheadMs;

export async function ask(address: string, options: RequestOptions = {}): Promise<Response> {
  const used = bearer();
  try {
    const response = await send(`v1/${address}`, { ...options, token: used });
    aheadMs = Date.parse(response.headers.get("Date") ?? "") - Date.now() || 0;
    return response;
  } catch (error) {
    if (error instanceof Problem && error.status === 401) {
      noteRefused(used, codeOf(error) || "bad_token");
    }
    throw error;
  }
}

async function parsed<Schema extends DescMessage>(schema: Schema, response: Response) {
  const body: JsonValue = await response.json().catch(() => {
    throw new Problem(0, "the answer was cut short");
  });
  return fromJson(schema, body, { ignoreUnknownFields: true });
}

export async function read<Schema extends DescMessage>(
  schema: Schema,
  address: string,
  query: Query = {},
  seconds?: number,
) {
  return parsed(schema, await ask(withQuery(address, query), { seconds }));
}

export async function post<Schema extends DescMessage>(
  schema: Schema,
  address: string,
  body: object,
) {
  return parsed(schema, await ask(address, { body }));
}

export interface Reading<Data> {
  data?: Data;
  /** Why the last try failed. It stays while the next is under way. */
  failure?: Error;
  /** `data` is still that of the filters before. */
  isPlaceholderData: boolean;
  refetch: () => unknown;
}

interface Options {
  /** How often to read it again. 0 for never. */
  seconds?: number;
  enabled?: boolean;
  /** The screen is not called out of date on its account. */
  quiet?: boolean;
}

export function useRead<Schema extends DescMessage>(
  schema: Schema,
  address: string,
  query: Query = {},
  { seconds = 5, enabled = true, quiet = false }: Options = {},
): Reading<MessageShape<Schema>> {
  const key = withQuery(address, query);
  const { data, error, errorUpdatedAt, dataUpdatedAt, isPlaceholderData, refetch } = useQuery<
    MessageShape<Schema>
  >({
    queryKey: [address, key],
    queryFn: () => read(schema, address, query, seconds >= 30 ? 40 : 15),
    enabled,
    refetchInterval: 1000 * seconds || false,
    placeholderData: (data, before) => (before?.queryKey[0] === address ? data : undefined),
    meta: { everyMs: quiet ? 0 : 1000 * seconds },
  });
  const last = useRef<{ key: string; error: Error }>(undefined);
  if (error) last.current = { key, error };
  const failed = last.current?.key === key && (isPlaceholderData || errorUpdatedAt > dataUpdatedAt);
  return { data, failure: failed ? last.current?.error : undefined, isPlaceholderData, refetch };
}
