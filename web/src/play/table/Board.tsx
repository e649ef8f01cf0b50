import { type Area, AreaResult, Seat, type TableState } from "../../gen/jiule/v1/game_pb";
import { stakesOf } from "../../own/bets";
import { coins, t } from "../../shared/language";
import { areaName, resultName } from "../../shared/words";
import { chip, chips, place } from "../state/bets";
import { own } from "../state/link";
import { revealed, stage } from "../state/table";
import { isStray } from "../state/taps";
import { Heap } from "./Chip";
import { HandAt } from "./Deal";

const PLACES = ["shun", "tian", "dao", "bridge", "shun-corner", "dao-corner"];
/** In reading order, which is also the order of the Tab key. */
const ORDER = [0, 3, 2, 4, 1, 5];
const JOINS = [
  [0, 2],
  [0, 1],
  [2, 1],
];

export function Board({ state }: { state: TableState }) {
  return (
    <div class={`board ${own.betting.obstacle(BigInt(chip.value)) ? "" : "open"}`}>
      {ORDER.map((index) => (
        <Spot key={index} index={index} state={state} />
      ))}
    </div>
  );
}

function Spot({ index, state }: { index: number; state: TableState }) {
  const area = (index + 1) as Area;
  const result = revealed.value ? state.deal?.results[index] : undefined;
  const total = state.totals[index] ?? 0n;
  const outcome = result ? AreaResult[result].toLowerCase() : "";
  const joins = JOINS[index - 3];
  return (
    <button
      type="button"
      class={`area ${PLACES[index]} ${joins ? "joint" : "door"} ${state.deal ? "dealt-to" : ""} ${outcome}`}
      data-testid={PLACES[index]}
      onClick={() => isStray() || place(area)}
    >
      <span class="title">{areaName(index)}</span>
      {joins && <small class="joins">{joins.map(areaName).join(" + ")}</small>}
      <span class="middle">
        {!joins && state.deal ? (
          <HandAt deal={state.deal} stage={stage.value} seat={Seat.SHUN + index} />
        ) : (
          <Heap total={total} values={chips.value} seed={index} />
        )}
      </span>
      <span class="total">
        <span class="unseen">{t("总注", "Total")} </span>
        {coins(total)}
      </span>
      <OwnStakes index={index} />
      {result && <span class="stamp">{resultName(result)}</span>}
    </button>
  );
}

/** Each state has a badge of its own, and only what is placed is called the player's. */
function OwnStakes({ index }: { index: number }) {
  const part = own.part.value;
  const badges = [
    ["failed", "failed", t("失败", "Failed")],
    ["draft", "draft", t("待确认", "Unsent")],
    ["sending", "sending", t("发送中", "Sending")],
    part.ranAway
      ? (["placed", "forfeited", t("逃跑", "Ran away")] as const)
      : (["placed", "placed", t("我", "Me")] as const),
  ] as const;
  return (
    <span class="own-stakes">
      {badges.map(([state, look, label]) => {
        const stake = stakesOf(part, state)[index];
        return (
          stake > 0n && (
            <span key={state} class={`mine ${look}`}>
              {label} <b>{coins(stake)}</b>
            </span>
          )
        );
      })}
    </span>
  );
}
