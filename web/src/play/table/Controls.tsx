import { useEffect } from "preact/hooks";
import type { TableState } from "../../gen/jiule/v1/game_pb";
import { coins, exact, t } from "../../shared/language";
import { Purse } from "../Purse";
import * as betting from "../state/bets";
import { panel } from "../state/screen";
import { BankButton } from "./Bank";
import { Chip } from "./Chip";

/** The digits 1 to 6 bet on the areas, in the order of the rules. */
function onKey({ key, ctrlKey, metaKey, altKey, repeat }: KeyboardEvent): void {
  if (/^[1-6]$/.test(key) && !(ctrlKey || metaKey || altKey || repeat || panel.value)) {
    betting.place(Number(key));
  }
}

export function Controls({ state }: { state: TableState }) {
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  const cost = betting.repeatCost.value;
  const drafted = betting.drafts.value.reduce((sum, bet) => sum + bet.amount, 0n);
  return (
    <div class="controls">
      <fieldset class="chips">
        <legend class="unseen">{t("筹码", "Chips")}</legend>
        {betting.chips.value.map((value, rank) => (
          <label key={value} class={betting.obstacle(BigInt(value)) ? "grey" : ""}>
            <input
              type="radio"
              name="chip"
              aria-label={exact(value)}
              checked={value === betting.chip.value}
              onChange={() => betting.pick(value)}
            />
            <Chip value={value} rank={rank} />
          </label>
        ))}
      </fieldset>
      <Purse />
      {drafted ? (
        <div class="actions">
          <button type="button" class="plain" onClick={betting.discard}>
            {t("撤销", "Clear")}
          </button>
          <button type="button" class="primary" onClick={betting.confirm}>
            {t("确认", "Confirm")} {coins(drafted)}
          </button>
        </div>
      ) : (
        <div class="actions">
          <button
            type="button"
            class="plain"
            disabled={!cost || Boolean(betting.obstacle(cost))}
            onClick={betting.repeat}
          >
            {t("续押", "Repeat")}
          </button>
          <BankButton state={state} />
        </div>
      )}
    </div>
  );
}
