import { t } from "../../shared/language";
import { isEmote, PHRASES, Said } from "../art/Phrase";
import { phrasesMuted, remarks, send } from "../state/crowd";
import { show } from "../state/screen";
import { isStray } from "../state/taps";
import { Panel } from "./Panel";

export function Talk() {
  const mute = () => {
    phrasesMuted.value = !phrasesMuted.value;
    remarks.value = [];
  };
  const buttons = (emotes: boolean) =>
    PHRASES.filter((phrase) => isEmote(phrase) === emotes).map((phrase) => (
      <button
        type="button"
        key={phrase}
        class={emotes ? "" : "plain"}
        onClick={() => isStray() || [show(), send(phrase)]}
      >
        <Said phrase={phrase} />
      </button>
    ));
  return (
    <Panel title={t("快捷语", "Phrases")}>
      <div class="avatars">{buttons(true)}</div>
      <div class="phrases">{buttons(false)}</div>
      <nav class="menu">
        <label>
          {t("屏蔽其他人的快捷语", "Mute other players")}
          <input type="checkbox" checked={phrasesMuted.value} onChange={mute} />
        </label>
      </nav>
    </Panel>
  );
}
