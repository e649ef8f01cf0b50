import { Phase, Refusal, Seat, type TableState } from "../../gen/jiule/v1/game_pb";
import { exact, signed, t, tone, unrounded } from "../../shared/language";
import { refusalText, tableName } from "../../shared/words";
import { IconButton } from "../Icon";
import { Fairness } from "../panels/Fairness";
import { Menu } from "../panels/Menu";
import { ranAway, staked, tooPoor } from "../state/bets";
import { outdated } from "../state/config";
import { show } from "../state/screen";
import { muted } from "../state/sound";
import { banking, closed, result, revealed, stage, table } from "../state/table";
import { checked } from "../state/witness";
import { Banker, Queue } from "./Bank";
import { Board } from "./Board";
import { Clock } from "./Clock";
import { Controls } from "./Controls";
import { Deck, HandAt, Reasons } from "./Deal";
import { goTo, leavingAfter } from "./leaving";
import { Road, Winners } from "./Road";

export function Table() {
  const state = table.value;
  if (!state) return <main class="gate">{t("正在入座…", "Taking your seat…")}</main>;
  // A newer page is fetched between rounds, when nothing is at stake.
  if (outdated.value && state.phase === Phase.WAITING) location.reload();
  return (
    <div class="table" data-round={state.round} data-phase={Phase[state.phase].toLowerCase()}>
      <Header state={state} />
      <main>
        {state.notice && <p class="notice">{state.notice}</p>}
        <div class="felt">
          <Banker state={state} />
          <div class="head">
            <Clock state={state} />
            <HandAt deal={state.deal} stage={stage.value} seat={Seat.BANKER} />
            <Deck deal={state.deal} stage={stage.value} />
          </div>
          <Board state={state} />
          <div class="story" role="status">
            <Story state={state} />
          </div>
        </div>
        <Controls state={state} />
      </main>
      <aside aria-label={t("牌桌信息", "About this table")}>
        <Road />
        <Winners />
        <Queue state={state} />
      </aside>
    </div>
  );
}

function Header({ state }: { state: TableState }) {
  const last = checked.value?.tableId === state.tableId ? checked.value : undefined;
  // The panel shows the cards, so it keeps to rounds whose reveal is over.
  const round = revealed.value || state.paused ? state.round : state.round - 1n;
  const mute = () => {
    muted.value = !muted.value;
  };
  return (
    <header class="bar">
      <IconButton name="back" label={t("离开", "Leave")} onClick={() => void goTo("")} />
      <h1>
        {tableName(state)}
        <small>
          {t(
            `第 ${state.round} 局 · ${state.playerCount} 人`,
            `Round ${state.round} · ${state.playerCount} playing`,
          )}
        </small>
      </h1>
      <IconButton
        name={last && !last.faults.length ? "proved" : "shield"}
        label={t("公平性", "Fairness")}
        onClick={() => show(<Fairness tableId={state.tableId} round={round} />)}
      />
      <IconButton
        name={muted.value ? "muted" : "sound"}
        label={muted.value ? t("打开声音", "Unmute") : t("静音", "Mute")}
        onClick={mute}
      />
      <IconButton name="menu" label={t("菜单", "Menu")} onClick={() => show(<Menu />)} />
    </header>
  );
}

/** The line under the board: what to do now, or what just happened. */
function Story({ state }: { state: TableState }) {
  if (state.deal && revealed.value) {
    const net = result.value?.net;
    return (
      <>
        <Reasons deal={state.deal} />
        {net === undefined && state.earlyDeal && (staked.value > 0n || banking.value) && (
          <p class="net">{t("派彩中…", "Paying…")}</p>
        )}
        {net !== undefined && (
          <p class={`net ${tone(net)}`}>
            <small>{result.value?.ranAway ? t("逃跑", "Ran away") : t("本局", "You")}</small>
            <b data-testid="net">{signed(net, exact)}</b>
          </p>
        )}
      </>
    );
  }
  const limits = `${unrounded(state.room?.minimumBet ?? 0)} – ${unrounded(state.room?.playerLimit ?? 0)}`;
  return (
    <p class="hint">
      {hint(state)}
      <small>{t(`限注 ${limits} · 一赔一`, `Limits ${limits} · pays 1 to 1`)}</small>
    </p>
  );
}

function hint(state: TableState): string {
  if (state.retired)
    return t("牌桌已永久关闭，未结算的下注已退回", "Closed for good. Open stakes went back");
  if (state.paused) return t("牌桌暂停中", "The table is paused");
  if (leavingAfter.value !== undefined) return t("本局结束后离开", "Leaving when this round ends");
  if (state.deal || closed.value) return t("开牌中…", "Dealing…");
  if (banking.value) return t("你是庄家，不能下注", "You are the banker");
  if (tooPoor.value) return refusalText(Refusal.BELOW_BETTOR_MINIMUM, state.room);
  if (!state.banker) return t("无人坐庄，本局不能下注", "With no banker, there are no bets");
  if (state.phase === Phase.WAITING) return t("下一局即将开始", "The next round is about to start");
  if (ranAway.value) return t("你已逃跑，本局不能再下注", "You ran away from this round");
  const stake = exact(staked.value);
  return staked.value
    ? t(`本局已下注 ${stake}`, `You have staked ${stake}`)
    : t("选一个筹码，再点下注区域", "Pick a chip, then tap an area");
}
