import { type Area, AreaResult, Seat, type TableState } from "../../gen/jiule/v1/game_pb";
import { coins, t } from "../../shared/language";
import { areaName, resultName } from "../../shared/words";
import { bets, chip, chips, obstacle, place, stakeOn } from "../state/bets";
import { revealed, stage } from "../state/table";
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
    <div class={`board ${obstacle(BigInt(chip.value)) ? "" : "open"}`}>
      {ORDER.map((index) => (
        <Spot key={index} index={index} state={state} />
      ))}
    </div>
  );
}

function Spot({ index, state }: { index: number; state: TableState }) {
  const area = (index + 1) as Area;
  const result = revealed.value ? state.deal?.results[index] : undefined;
  const [total, own] = [state.totals[index], stakeOn(area)];
  const unsure = bets.value.find((bet) => bet.area === area && bet.state !== "accepted")?.state;
  const outcome = result ? AreaResult[result].toLowerCase() : "";
  const joins = JOINS[index - 3];
  return (
    <button
      type="button"
      class={`area ${PLACES[index]} ${joins ? "joint" : "door"} ${outcome}`}
      data-testid={PLACES[index]}
      onClick={() => place(area)}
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
      {own > 0n && (
        <span class={`mine ${unsure ?? "accepted"}`}>
          {t("我", "Me")} {coins(own)}
          {unsure && (unsure === "draft" ? " ?" : " …")}
        </span>
      )}
      {result && <span class="stamp">{resultName(result)}</span>}
    </button>
  );
}
