import { t } from "../../shared/language";
import { Account } from "../panels/Account";
import { show } from "../state/screen";
import { GUIDE_STEPS, guideStep, remindLater } from "../state/tips";

function Tip(props: { kind: string; text: string; out: string; onTap(): void; onOut(): void }) {
  return (
    <div class={`tip ${props.kind}`}>
      <button type="button" onClick={props.onTap}>
        {props.text} ›
      </button>
      <button type="button" class="link" onClick={props.onOut}>
        {props.out}
      </button>
    </div>
  );
}

export function Guide() {
  const step = guideStep.value;
  const text = [
    t("先在下面选一个筹码", "Pick a chip below"),
    t("下注时间里点一个区域，押它大过庄家", "Tap an area to bet that it beats the banker"),
    t("押中一赔一。开牌前离开会失去下注", "A win pays 1 to 1. Leaving early loses the bet"),
  ][step];
  const goTo = (next: number) => () => {
    guideStep.value = next;
  };
  return (
    <Tip
      kind="guide"
      text={`${step + 1}/${GUIDE_STEPS} ${text}`}
      out={t("跳过", "Skip")}
      onTap={goTo(step + 1)}
      onOut={goTo(GUIDE_STEPS)}
    />
  );
}

export function GuestReminder() {
  return (
    <Tip
      kind="reminder"
      text={t(
        "你还是游客。保存账号，金币不会丢",
        "You are a guest. Save the account to keep your coins",
      )}
      out={t("以后", "Later")}
      onTap={() => show(<Account />)}
      onOut={remindLater}
    />
  );
}
