/** Who is signed in, and what they may do. */

import { signal } from "@preact/signals-core";
import { QueryClient } from "@tanstack/react-query";
import { createContext, useContext } from "react";
import type { Operator } from "../../gen/jiule/v1/staff_pb";
import { stored, storedHere } from "../../shared/stored";
import { POWERS, type Power, type Scope } from "../names";

// A request fails at once without a network, so that the screen can say that it is out of date.
export const queries = new QueryClient({
  defaultOptions: {
    queries: { retry: false, networkMode: "always", refetchOnReconnect: true, gcTime: 60_000 },
    mutations: { networkMode: "always" },
  },
});

/** It is kept for this tab only. */
export const token = storedHere("token", "", "sessionStorage");
/** The screen to come back to after the company's sign-in. */
export const wanted = stored("wanted", "/", "sessionStorage");
/** The code of the problem that ended the last session, or kept one from beginning. */
export const turnedAway = signal("");

/** `jiule console` and the company's sign-in both send the browser here with a word after the "#". */
function takeFromLink(): void {
  const [, what, value] = /^#(token|refused)=(\w+)/.exec(location.hash) ?? [];
  if (!what) return;
  history.replaceState(null, "", `#${wanted.value}`);
  wanted.value = "/";
  (what === "token" ? token : turnedAway).value = value;
}

takeFromLink();
addEventListener("popstate", takeFromLink);

token.subscribe(() => queries.clear());

/** After operators rotate their own token. Changing `token` would close the dialog that shows it. */
const successor = storedHere("successor", { of: "", is: "" }, "sessionStorage");
let rotating: Promise<unknown> = Promise.resolve();

export const bearer = () =>
  (successor.value.of === token.value && successor.value.is) || token.value;

export function followRotation<Answer extends { token: string }>(rotate: () => Promise<Answer>) {
  const of = token.value;
  const rotated = rotate().then((answer) => {
    successor.value = { of, is: answer.token };
    return answer;
  });
  rotating = rotated.catch(() => {});
  return rotated;
}

let rescue = async () => false;

/** `attempt` says whether the session may go on, although its token has been replaced. */
export function whenReplaced(attempt: typeof rescue): void {
  rescue = attempt;
}

/** A rotation may end the old token a moment before its answer brings the new one. */
export async function noteRefused(used: string, why: string) {
  await rotating;
  if (used !== bearer() || (why === "replaced" && (await rescue()))) return;
  if (used === bearer()) signOut(why);
}

export interface Try {
  key: string;
  address: string;
  body: object;
  atMs: number;
}

/** The actions that no answer has come to, newest first. */
export const unanswered = storedHere<Try[]>("unanswered", [], "sessionStorage");

export function signOut(why = ""): void {
  successor.value = { of: "", is: "" };
  unanswered.value = [];
  turnedAway.value = why;
  token.value = "";
}

export const allows = (scope: string, power: Power) => !!POWERS[scope as Scope]?.includes(power);

export const Me = createContext<Operator | undefined>(undefined);

export function useMe() {
  const me = useContext(Me) as Operator;
  return { ...me, may: (power: Power) => allows(me.scope, power) };
}

/** `crypto.randomUUID` is missing on plain HTTP. */
export function newKey(): string {
  return `c-${[...crypto.getRandomValues(new Uint32Array(3))].map((one) => one.toString(36)).join("")}`;
}
