import { useEffect } from "preact/hooks";
import { exact, t } from "../../shared/language";
import { Purse } from "../Purse";
import * as betting from "../state/bets";
import { own } from "../state/link";
import { panel } from "../state/screen";
import { Actions } from "./Actions";
import { Chip } from "./Chip";

/** The digits 1 to 6 bet on the areas, in the order of the rules. */
function onKey({ key, ctrlKey, metaKey, altKey, repeat }: KeyboardEvent): void {
  if (/^[1-6]$/.test(key) && !(ctrlKey || metaKey || altKey || repeat || panel.value)) {
    betting.place(Number(key));
  }
}

export function Controls() {
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <div class="controls">
      <fieldset class="chips">
        <legend class="unseen">{t("筹码", "Chips")}</legend>
        {betting.chips.value.map((value, rank) => (
          <label key={value} class={own.betting.obstacle(BigInt(value)) ? "grey" : ""}>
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
      <Actions />
    </div>
  );
}
