/** Entering and leaving tables. Only a confirmed choice is ever running away. */

import { effect, signal } from "@preact/signals";
import { Phase, Refusal } from "../../gen/jiule/v1/game_pb";
import { coins, t } from "../../shared/language";
import { refusalText } from "../../shared/words";
import { Panel } from "../panels/Panel";
import { staked } from "../state/bets";
import { client, shutOut, status } from "../state/link";
import { say, show } from "../state/screen";
import { banking, enter, revealed, table, tableId } from "../state/table";

/** The round at whose end the player wants to go. */
export const leavingAfter = signal<bigint | undefined>(undefined);

const setAddress = (id: string) => location.replace(id ? `#/table/${id}` : "#/");

/** Goes to a table, or with "" to the lobby. */
export async function goTo(wanted: string, runFrom?: bigint): Promise<void> {
  const here = tableId.value;
  if (wanted === here) return;
  if (here) {
    if (status.value !== "online") say(t("重新连接后即可离开", "You will leave once reconnected"));
    const reply = await client.value?.leave(here, runFrom);
    if (reply?.refusal === Refusal.WOULD_RUN_AWAY) {
      setAddress(here);
      return show(<Leave round={table.value?.round ?? 0n} />);
    }
  }
  leavingAfter.value = undefined;
  enter(wanted);
  setAddress(wanted);
  const reply = wanted ? await client.value?.join(wanted) : undefined;
  if (reply?.refusal) turnedAway(wanted, reply.refusal);
}

function turnedAway(from: string, refusal: Refusal): void {
  if (tableId.value !== from) return;
  say(refusalText(refusal));
  enter("");
  setAddress("");
}

shutOut.subscribe((why) => why && turnedAway(why.tableId, why.refusal));

effect(() => {
  const [round, state] = [leavingAfter.value, table.value];
  if (round === undefined || !state) return;
  const over = state.round > round || state.paused || state.retired;
  if (!over && !revealed.value) return;
  // Long enough to see the result.
  const timer = setTimeout(() => void goTo(""), over ? 0 : 2500);
  return () => clearTimeout(timer);
});

function Leave({ round }: { round: bigint }) {
  const stake = coins(staked.value);
  const wait = () => {
    leavingAfter.value = round;
    if (banking.value) void client.value?.stepDown(tableId.value, true);
    show();
  };
  const run = () => {
    show();
    void goTo("", round);
  };
  const stillOn = table.value?.round === round && table.value.phase === Phase.BETTING;
  return (
    <Panel title={t("现在离开就是逃跑", "Leaving now is running away")}>
      <p>
        {banking.value
          ? t(
              "本局仍由你坐庄并照常结算，随后下庄。本局结束前，你不能进入别的牌桌，也不能使用冻结的金币。",
              "You stay banker and are settled as usual, then stood down. Until the round ends you can enter no other table, nor use your frozen coins.",
            )
          : t(
              `你会失去本局下的全部 ${stake} 金币，即使押中也一样。`,
              `You lose all ${stake} coins that you staked in this round, even on areas that win.`,
            )}
      </p>
      <div class="choices">
        <button type="button" class="primary" onClick={wait}>
          {t("本局结束后离开", "Leave when the round ends")}
        </button>
        <button type="button" class="danger" onClick={run}>
          {stillOn ? t("仍要逃跑", "Run away") : t("本局已结束，离开", "The round is over: leave")}
        </button>
        <button type="button" class="plain" onClick={() => show()}>
          {t("留下", "Stay")}
        </button>
      </div>
    </Panel>
  );
}
