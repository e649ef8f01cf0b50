/** A round's checks, a line each. The players' page and the offline verifier both show them. */

import { type Chain, QUICKNET } from "../fairness/chain";
import { type Finding, neededChecks, sealedBeforeBeacon, type Verdict } from "../fairness/finding";
import type { Check, Proof } from "../fairness/verify";
import { WORDING } from "../fairness/wording";
import { t } from "./language";
import "./checks.css";

export const verdictName = (verdict: Verdict) =>
  ({
    checked: t("已验证", "checked"),
    unchecked: t("尚未验证", "not yet checked"),
    failed: t("未通过验证", "failed"),
  })[verdict];

function Line({ held, text }: { held?: boolean; text: string }) {
  const [kind, mark] = held ? ["good", "✓"] : held === false ? ["bad", "✗"] : ["unknown", "?"];
  return (
    <li className={kind}>
      <b>{mark}</b>
      {held === false ? t("未通过：", "Failed: ") + text : text}
    </li>
  );
}

/** A tick is only ever drawn for a check that ran and held. */
export function Checks({ finding, chains }: { finding: Finding; chains: Chain[] }) {
  const { outcomes, proof, awaitsBets } = finding;
  const needed: string[] = neededChecks(finding);
  if (awaitsBets) needed.push("bets");
  const lines = Object.entries(WORDING).map(([check, words]) => {
    const held = outcomes[check as Check];
    if (held === undefined && !needed.includes(check)) return null;
    // Agreeing with a proof whose cards are false is nothing to tick.
    if (check === "shown" && held && !outcomes.cards) return null;
    const claim = t(...(held === false ? words.failed : words.held));
    const text = held === undefined ? t("未检查：", "Not checked: ") + claim : claim;
    return <Line key={check} held={held} text={text} />;
  });
  return (
    <ul className="checks">
      {lines}
      {proof && outcomes.seen === undefined && (
        <Line
          text={t(
            "没有见证这一局的全过程，无法确认承诺早于下注",
            "The round was not watched throughout, so its timing is not shown",
          )}
        />
      )}
      {proof?.beacon &&
        (outcomes.beacon && outcomes.seen !== false && sealedBeforeBeacon(finding, chains) ? (
          <Line held text={t("封存早于公共随机数", "The seal arrived before the beacon existed")} />
        ) : (
          <Line
            text={t(
              "时序未获证明：没有看到封存早于公共随机数",
              "Timing unproved: the seal was not seen before the beacon",
            )}
          />
        ))}
      {proof?.beacon && proof.beacon.chain !== QUICKNET.hash && (
        <Line
          text={t(
            "随机数来源由运营方指定，不是 drand quicknet",
            "The operator chose this beacon. It is not drand quicknet",
          )}
        />
      )}
    </ul>
  );
}

export function Digests({ proof }: { proof: Proof }) {
  return (
    <details>
      <summary>{t("详细数据", "The numbers")}</summary>
      <dl className="digests">
        <dt>{t("承诺", "Commitment")}</dt>
        <dd>{proof.commitment}</dd>
        <dt>{t("封存", "Seal")}</dt>
        <dd>{proof.seal}</dd>
        <dt>{t("种子", "Seed")}</dt>
        <dd>{proof.seed}</dd>
        <dt>{t("发牌方公钥", "Dealer's key")}</dt>
        <dd>{proof.dealerKey}</dd>
      </dl>
    </details>
  );
}
