/** A round's checks, a line each. The players' page and the offline verifier both show them. */

import { type Chain, QUICKNET } from "../fairness/chain";
import { type Finding, neededChecks, sealedBeforeBeacon, type Verdict } from "../fairness/finding";
import type { Check, Proof } from "../fairness/verify";
import { t } from "./language";
import "./checks.css";

export const verdictName = (verdict: Verdict) =>
  ({
    checked: t("已验证", "checked"),
    unchecked: t("尚未验证", "not yet checked"),
    failed: t("未通过验证", "failed"),
  })[verdict];

const claims = (): Record<Check, string> => ({
  given: t("服务器按时给出了证明", "The server gave its proof in time"),
  format: t("证明完整，格式正确", "The proof is whole and well formed"),
  commitment: t("种子与承诺相符", "The seed matches the commitment"),
  signature: t("发牌方的签名有效", "The dealer's signatures are valid"),
  seal: t("封存与各区域的总注相符", "The seal matches the totals"),
  cards: t("重新洗牌得到同样的牌", "Shuffling again gives the same cards"),
  beacon: t("公共随机数的签名和时间正确", "The beacon is genuine, and the right one"),
  shown: t("显示的牌和总注与证明一致", "The cards and totals that were shown are the proof's"),
  seen: t(
    "承诺和封存与当时收到的一致",
    "The commitment and seal are those that were seen to arrive",
  ),
  chain: t("本局紧接上一局", "It follows the round before"),
  bets: t("我的下注都在封存之内", "My bets are under the seal"),
  result: t("我的输赢与牌面相符", "My result follows from the cards"),
});

function Line({ held, text }: { held?: boolean; text: string }) {
  const [kind, mark] = held ? ["good", "✓"] : held === false ? ["bad", "✗"] : ["unknown", "?"];
  return (
    <li class={kind}>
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
  const lines = Object.entries(claims()).map(([check, claim]) => {
    const held = outcomes[check as Check];
    if (held === undefined && !needed.includes(check)) return null;
    const text = held === undefined ? t("未检查：", "Not checked: ") + claim : claim;
    return <Line key={check} held={held} text={text} />;
  });
  return (
    <ul class="checks">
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
      <dl class="digests">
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
