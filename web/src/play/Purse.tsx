import { coins, exact, t } from "../shared/language";
import { History } from "./panels/History";
import { config } from "./state/config";
import { own } from "./state/link";
import { say, show } from "./state/screen";
import { asPlayer } from "./state/session";
import { shownBalance } from "./state/table";

const least = (a: bigint, b: bigint) => (a - b > 0n ? b : a);

async function topUp(): Promise<void> {
  const answer = await asPlayer<{ granted: boolean }>("/v1/me/top-up", { method: "POST" }).catch(
    () => undefined,
  );
  if (!answer) say(t("现在不能领取补助", "There is no top-up for you now"));
  else if (!answer.granted) say(t("今天的补助已经领过了", "You have had today's top-up"));
}

/** Stakes have left the purse. A banker's frozen coins have not, and are marked. */
export function Purse() {
  const balance = shownBalance.value;
  const frozen = balance?.frozen ?? 0n;
  const staked = (balance?.held ?? 0n) - frozen;
  const forfeited = least(own.bets.forfeited(), staked);
  const broke = balance && balance.available + balance.held < (config.value?.topUpBelow ?? 0);
  return (
    <div class="purse">
      <button type="button" onClick={() => show(<History />)}>
        <i class="coin" />
        <span>
          <small>
            {frozen > 0n && (
              <b class="frozen">{t(`其中冻结 ${coins(frozen)}`, `Frozen ${coins(frozen)}`)}</b>
            )}
            {forfeited > 0n && (
              <b>{t(`逃跑损失 ${coins(forfeited)}`, `Forfeited ${coins(forfeited)}`)}</b>
            )}
            {staked > forfeited && (
              <b>
                {t(`待结算 ${coins(staked - forfeited)}`, `Unsettled ${coins(staked - forfeited)}`)}
              </b>
            )}
            <bdi>{own.player.value?.name}</bdi>
          </small>
          <b data-testid="balance">{balance ? exact(balance.available + frozen) : "…"}</b>
        </span>
      </button>
      {broke && (
        <button type="button" class="primary" onClick={topUp}>
          {t("领补助", "Top up")}
        </button>
      )}
    </div>
  );
}
