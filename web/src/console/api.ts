import { type DescMessage, fromJson, type JsonValue } from "@bufbuild/protobuf";
import { effect, signal } from "@preact/signals";
import { Problem, request, send } from "../client/http";
import { t } from "../shared/language";

// The link that `jiule up` prints carries the token. It is kept for this tab only.
const linked = /^#token=(\w+)/.exec(location.hash)?.[1];
/** Why signing in with the company's provider failed. */
export const signInFailure = /^#refused=(\w+)/.exec(location.hash)?.[1];
if (linked || signInFailure) history.replaceState(null, "", "#/");

export const token = signal(linked ?? sessionStorage.getItem("token") ?? "");
export const refused = signal(false);
/** Rises with every action, so that what is on the screen is read again. */
export const actions = signal(0);

/** What the last action did not do. */
export const caveat = signal("");

interface Answer {
  approval?: { id: string };
  warning?: string;
}

effect(() => sessionStorage.setItem("token", token.value));

type Query = Record<string, string | number | undefined>;

function url(path: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return `v1/${path}?${new URLSearchParams(given.map(([key, value]) => [key, `${value}`]))}`;
}

export async function read<Schema extends DescMessage>(schema: Schema, path: string, query = {}) {
  try {
    const body = await request<JsonValue>(url(path, query), { token: token.value });
    return fromJson(schema, body, { ignoreUnknownFields: true });
  } catch (error) {
    if (error instanceof Problem && error.status === 401) {
      refused.value = true;
      token.value = "";
    }
    throw error;
  }
}

export async function act(path: string, body: object): Promise<void> {
  const answer = await request<Answer>(`v1/${path}`, { body, token: token.value });
  caveat.value = answer.approval
    ? t(
        `金币尚未转移：须由另一位运营人员批准（编号 ${answer.approval.id}）`,
        `No coins have moved yet: another operator must approve it (id ${answer.approval.id})`,
      )
    : (answer.warning ?? "");
  actions.value++;
}

export function save(name: string, content: Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

export async function download(name: string, query: Query = {}): Promise<void> {
  const answer = await send(url(`exports/${name}`, { timeZone, ...query }), {
    token: token.value,
    seconds: 3600,
  });
  const named = /filename="(.+)"/.exec(answer.headers.get("Content-Disposition") ?? "");
  save(named?.[1] ?? name, await answer.blob());
}
