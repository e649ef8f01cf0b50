/** Where tokens come from: this browser's own session, or the site that embeds the page. */

import { type DescMessage, fromJson, type JsonValue } from "@bufbuild/protobuf";
import { signal } from "@preact/signals";
import { Problem, type RequestOptions, request } from "../../client/http";
import { stored, storedHere } from "../../shared/stored";
import { base, config } from "./config";

interface Session {
  playerId: string;
  token: string;
  refreshToken: string;
}

/** Null after signing out, and undefined on a first visit. */
export const session = storedHere<Session | null | undefined>("session", undefined);

/** Browsers still hold one from release 0.2.0. It may belong to any installation at the host. */
const unnamed = stored<Session | null>("session", null);

/** Why the last session ended, as the server put it. */
export const ending = storedHere("ending", "");

export const embedded = () => parent !== window && Boolean(config.value?.embedOrigins.length);

const HOST_PATIENCE_MS = 4000;

/** Whom the host's newest token claims to be. Only the server can tell whether that is true. */
export const hostsUser = signal<string | undefined>(undefined);
/** The host has been asked for a token, and has not answered. */
export const hostIsSilent = signal(false);

let hostToken = "";
const waitingForHost: ((token: string) => void)[] = [];

addEventListener("message", ({ source, origin, data }) => {
  const trusted = source === parent && config.value?.embedOrigins.includes(origin);
  if (!trusted || data?.type !== "jiule:token" || typeof data.token !== "string") return;
  hostToken = data.token;
  hostIsSilent.value = false;
  hostsUser.value = userIn(hostToken);
  for (const wake of waitingForHost.splice(0)) wake(hostToken);
});

function userIn(token: string): string {
  try {
    const { iss, sub } = JSON.parse(
      atob(token.split(".")[1].replace(/-/g, "+").replace(/_/g, "/")),
    );
    return JSON.stringify([iss, sub]);
  } catch {
    return "";
  }
}

function askHost(): Promise<string> {
  setTimeout(() => {
    hostIsSilent.value = waitingForHost.length > 0;
  }, HOST_PATIENCE_MS);
  // The request holds no secret, and only the real parent receives it.
  parent.postMessage({ type: "jiule:token-needed" }, "*");
  return new Promise((wake) => waitingForHost.push(wake));
}

export async function token(fresh: boolean): Promise<string> {
  if (embedded()) return fresh || !hostToken ? askHost() : hostToken;
  const refreshToken = session.value?.refreshToken;
  if (fresh && refreshToken) {
    try {
      await begin("/v1/sessions/refresh", { refreshToken });
    } catch (error) {
      if (!(error instanceof Problem && error.status === 401)) throw error;
      end(error.reason);
    }
  }
  if (!session.value) throw new Problem(401, "not signed in");
  return session.value.token;
}

/** Signs up, signs in or refreshes. */
export async function begin(path: string, body: object): Promise<void> {
  const begun = await request<Session>(base + path, { body });
  ending.value = "";
  session.value = begun;
}

export function end(reason: string): void {
  ending.value = reason || "expired";
  session.value = null;
}

/** With the refresh token or else the cookie, which a suspended player still has. */
export async function signOut(path: string): Promise<void> {
  try {
    await request(base + path, { method: "DELETE", token: session.value?.refreshToken });
  } catch (error) {
    // The session has ended already, perhaps by a try whose reply was lost.
    if (!(error instanceof Problem && error.status === 401)) throw error;
  }
  end("signed_out");
}

/** The browser may have emptied its storage, and yet kept the server's cookie. */
export async function resume(): Promise<void> {
  try {
    const kept =
      (await adoptUnnamed()) ??
      (await request<Session | undefined>(`${base}/v1/sessions/resume`, { body: {} }));
    if (kept) session.value = kept;
  } catch (error) {
    if (!(error instanceof Problem) || error.passing) throw error;
    if (error.status === 401) end(error.reason);
    else if (error.status === 403) end("suspended");
  }
}

async function adoptUnnamed(): Promise<Session | undefined> {
  const body = unnamed.value && { refreshToken: unnamed.value.refreshToken };
  if (!body) return undefined;
  try {
    session.value = await request<Session>(`${base}/v1/sessions/refresh`, { body });
  } catch (error) {
    // That is also the answer for another installation's, which must be left for it to find.
    if (error instanceof Problem && error.reason === "expired") return undefined;
    throw error;
  }
  unnamed.value = null;
  return session.value;
}

export async function asPlayer<Body>(path: string, options: RequestOptions = {}): Promise<Body> {
  try {
    return await request(base + path, { ...options, token: await token(false) });
  } catch (error) {
    if (!(error instanceof Problem) || error.status !== 401) throw error;
    return request(base + path, { ...options, token: await token(true) });
  }
}

const lenient = { ignoreUnknownFields: true };

export async function readOwn<Schema extends DescMessage>(schema: Schema, path: string) {
  return fromJson(schema, await asPlayer<JsonValue>(path), lenient);
}

export async function readPublic<Schema extends DescMessage>(schema: Schema, path: string) {
  return fromJson(schema, await request<JsonValue>(base + path), lenient);
}
