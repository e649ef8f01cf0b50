/** The page's witness, and the failures that it has found, which outlive a reload. */

import type { JsonValue } from "@bufbuild/protobuf";
import { computed, effect, untracked } from "@preact/signals";
import { send } from "../../client/http";
import { QUICKNET } from "../../fairness/chain";
import type { Finding } from "../../fairness/finding";
import { Witness } from "../../fairness/witness";
import { betsThatAre } from "../../own/bets";
import { stored } from "../../shared/stored";
import { base, config } from "./config";
import { own } from "./link";
import { asPlayer } from "./session";

export interface Alarm {
  playerId: string;
  finding: Finding;
  dismissed: boolean;
}

/** Of a long run of failures, this many of the first are kept, and as many of the last. */
const KEPT_AT_EACH_END = 5;

const everyones = stored<Alarm[]>("alarms", []);

export const alarms = computed(() =>
  everyones.value.filter(({ playerId }) => playerId === own.player.value?.playerId),
);

export const chains = () => [QUICKNET, ...(config.value ? [config.value.beaconChain] : [])];

const pathOf = (tableId: string, round: number) => `/v1/tables/${tableId}/rounds/${round}`;

function keep(finding: Finding): void {
  const [all, playerId] = [everyones.peek(), own.player.peek()?.playerId ?? ""];
  const known = all.find(
    (one) =>
      one.playerId === playerId &&
      one.finding.tableId === finding.tableId &&
      one.finding.round === finding.round,
  );
  if (JSON.stringify(known?.finding) === JSON.stringify(finding)) return;
  const alarm = {
    playerId,
    finding: structuredClone(finding),
    dismissed: known?.dismissed ?? false,
  };
  const next = known ? all.map((one) => (one === known ? alarm : one)) : [...all, alarm];
  if (next.length > 2 * KEPT_AT_EACH_END) next.splice(KEPT_AT_EACH_END, 1);
  everyones.value = next;
}

export const witness = new Witness({
  now: () => own.client.now(),
  chains,
  proofText: async (tableId, round) =>
    (await send(`${base}${pathOf(tableId, round)}/proof`)).text(),
  sealedBets: (tableId, round) => asPlayer<JsonValue>(`${pathOf(tableId, round)}/bets`),
  onFailure: keep,
});

/** The warning goes, and the evidence stays. */
export function dismissAlarms(): void {
  const read = alarms.value;
  everyones.value = everyones.value.map((one) =>
    read.includes(one) ? { ...one, dismissed: true } : one,
  );
}

own.listeners.push((event) => {
  if (event.case === "table" && event.value.tableId === own.tableId.value) {
    witness.noteState(event.value);
  }
});

own.status.subscribe(() => witness.noteGap());
own.tableId.subscribe(() => witness.noteGap());
alarms.subscribe((found) => {
  for (const { finding } of found) witness.restore(finding);
});

effect(() => {
  for (const part of own.bets.parts.value) {
    const placed = betsThatAre(part, "placed");
    untracked(() => witness.noteOwn(part.tableId, part.round, placed, part.result));
  }
});

const unfinished = stored(
  "unfinished",
  { playerId: "", findings: [] as Finding[] },
  "sessionStorage",
);
let isRemembering = false;

// The welcome comes before any table's state, so nothing newer is written over.
own.listeners.push((event) => {
  const playerId = own.player.value?.playerId;
  if (event.case !== "welcome" || !playerId || isRemembering) return;
  isRemembering = true;
  if (unfinished.value.playerId === playerId) {
    for (const finding of unfinished.value.findings) witness.restore(finding);
  }
  effect(() => {
    const next = { playerId, findings: witness.unfinished() };
    const isNews = JSON.stringify(next) !== JSON.stringify(unfinished.peek());
    if (isNews) unfinished.value = structuredClone(next);
  });
});
