/** The other players at the table: who has a seat, and what they have just said. */

import { effect, signal } from "@preact/signals";
import type { Member, Phrase, Remark } from "../../gen/jiule/v1/crowd_pb";
import type { TableState } from "../../gen/jiule/v1/game_pb";
import { t } from "../../shared/language";
import { stored } from "../../shared/stored";
import { refusalText } from "../../shared/words";
import { isMe } from "../Name";
import { own } from "./link";
import { say } from "./screen";
import { concealed } from "./table";

const MOST_REMARKS = 2;
const REMARK_MS = 3500;
// A large table's remarks wait for its next state, which may be a whole phase away.
const OLD_NEWS_MS = 25_000;

export const phrasesMuted = stored("phrasesMuted", false);
/** Held back while their winnings would give a reveal away. */
export const seats = signal<Member[]>([]);
export const remarks = signal<Remark[]>([]);

const newestSeats = signal<Member[]>([]);
let heard = new Set<number>();

/** The table's own count is a few seconds behind, and may not have the viewer yet. */
export const headCount = (state: TableState) => Math.max(state.playerCount, seats.value.length, 1);

function showRemark(remark: Remark): void {
  remarks.value = [...remarks.value, remark].slice(-MOST_REMARKS);
  setTimeout(() => {
    remarks.value = remarks.value.filter((one) => one !== remark);
  }, REMARK_MS);
}

/** The player's own is shown at once, since a large table's take some seconds to come round. */
export async function send(phrase: Phrase): Promise<void> {
  if (own.status.value !== "online")
    return say(t("连接已断开，暂时不能发言", "No phrases while disconnected"));
  const { refusal } = await own.client.say(own.tableId.value, phrase);
  if (refusal) return say(refusalText(refusal));
  const [player, atMs] = [own.player.value, BigInt(Math.round(own.client.now()))];
  showRemark({ $typeName: "jiule.v1.Remark", id: -Number(atMs), player, phrase, atMs });
}

own.listeners.push((event) => {
  if (event.case !== "crowd" || event.value.tableId !== own.tableId.value) return;
  newestSeats.value = event.value.seats;
  for (const remark of event.value.remarks) {
    const isNew = !heard.has(remark.id) && own.client.now() - Number(remark.atMs) < OLD_NEWS_MS;
    const isOwn = remark.player && isMe(remark.player);
    if (isNew && !isOwn && !phrasesMuted.value) showRemark(remark);
  }
  heard = new Set(event.value.remarks.map(({ id }) => id));
});

own.tableId.subscribe(() => {
  newestSeats.value = seats.value = [];
  remarks.value = [];
});

effect(() => {
  if (!concealed.value || !seats.peek().length) seats.value = newestSeats.value;
});
