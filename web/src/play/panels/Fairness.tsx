import { QUICKNET } from "../../fairness/chain";
import type { Proof } from "../../fairness/verify";
import { SealedBetListSchema } from "../../gen/jiule/v1/play_pb";
import { t } from "../../shared/language";
import { useLoaded } from "../../shared/useLoaded";
import { betsIn } from "../state/bets";
import { readOwn } from "../state/session";
import { table } from "../state/table";
import * as witness from "../state/witness";
import { Failure, Panel } from "./Panel";

interface Finding {
  proof: Proof;
  faults: witness.Fault[];
  ownBets: number;
}

async function examine(tableId: string, round: bigint): Promise<Finding> {
  const seen = witness.witnessed(tableId, round);
  const fetched = witness.fetchProof(tableId, round);
  const [{ faultsOf, isUnderSeal }, proof, published, { bets }] = await Promise.all([
    import("../../fairness/verify"),
    seen?.proof ?? fetched,
    fetched.catch(() => undefined),
    readOwn(SealedBetListSchema, `/v1/tables/${tableId}/rounds/${round}/bets`),
  ]);
  const faults: witness.Fault[] = await faultsOf(proof, witness.chains());
  if (proof.tableId !== tableId || proof.round !== Number(round)) faults.push("changed");
  // What everyone else is given must be the same round. The seal stands for all of it.
  if (published && published.seal !== proof.seal) faults.push("changed");
  const proved = bets.flatMap(({ bet, position, path }) =>
    bet && isUnderSeal(proof, bet, Number(position), path)
      ? [[bet.betId, bet.area, bet.amount].join()]
      : [],
  );
  const missing = betsIn(tableId, round).some(
    (bet) => bet.state === "accepted" && !proved.includes([bet.betId, bet.area, bet.amount].join()),
  );
  if (missing || proved.length < bets.length) faults.push("bets");
  return { proof, faults: [...faults, ...(seen?.faults ?? [])], ownBets: proved.length };
}

export function Fairness({ tableId, round }: { tableId: string; round: bigint }) {
  // The server publishes a round's proof once everybody has been paid.
  const paying = table.value?.round === round && Boolean(table.value.earlyDeal);
  const { value, error } = useLoaded(
    async () => (round > 0n && !paying ? examine(tableId, round) : undefined),
    [tableId, round, paying],
  );
  const withBeacon = value ? value.proof.beacon : table.value?.room?.beacon;
  return (
    <Panel title={t("公平性", "Fairness")}>
      <p>
        {t(
          "下注开始前，服务器先锁定洗牌用的种子并公布指纹（承诺）。停止下注后，它把所有下注封存。开牌后种子公开，你的浏览器会自己重新洗一遍牌来核对。",
          "Before betting opens, the server fixes the shuffle's seed and publishes its fingerprint: the commitment. When betting closes, it seals all the bets. Then it reveals the seed, and your browser shuffles again by itself to check.",
        )}
      </p>
      <p class={withBeacon ? "" : "caveat"}>
        {withBeacon
          ? t(
              "洗牌还混入了停止下注之后才产生的公共随机数，所以连运营方也无法提前知道或操纵牌面。",
              "The shuffle also mixes in a public random number, the beacon, that exists only after betting closes. So not even the operator can know or steer the cards.",
            )
          : t(
              "本桌没有使用公共随机数：能读取种子的运营方，可以靠增加下注或调整顺序来影响牌面。",
              "This table uses no public beacon. An operator who reads the seed could steer the cards, by adding or reordering bets.",
            )}
      </p>
      <Failure error={error} byStatus={{ 404: t("这一局没有开牌", "That round was not dealt") }} />
      {paying && (
        <p>{t("正在派彩，完成后即可查看核对结果。", "Paying out. The checks will follow.")}</p>
      )}
      {value && <Checks finding={value} seen={witness.witnessed(tableId, round)} />}
      {value && (
        <a
          class="plain"
          href={`data:application/json,${encodeURIComponent(JSON.stringify(value.proof))}`}
          download={`${tableId}-${round}.json`}
        >
          {t("下载证明", "Download the proof")}
        </a>
      )}
    </Panel>
  );
}

function Checks({ finding, seen }: { finding: Finding; seen?: witness.Witnessed }) {
  const { proof, faults, ownBets } = finding;
  const line = (text: string, about: witness.Fault[], known = true, otherwise = "") => {
    const failed = about.some((fault) => faults.includes(fault));
    if (!failed && !known && !otherwise) return null;
    const [kind, mark] = failed ? ["bad", "✗"] : known ? ["good", "✓"] : ["unknown", "?"];
    return (
      <li class={kind}>
        <b>{mark}</b>
        {failed ? t("未通过：", "Failed: ") + text : known ? text : otherwise}
      </li>
    );
  };
  return (
    <>
      <h3>{t(`第 ${proof.round} 局`, `Round ${proof.round}`)}</h3>
      <ul class="checks">
        {line(t("种子与承诺相符，签名有效", "The seed matches the signed commitment"), [
          "format",
          "commitment",
          "signature",
        ])}
        {line(t("封存与各区域的总注相符", "The seal matches the totals"), ["seal"])}
        {line(t("重新洗牌得到同样的牌", "Shuffling again gives the same cards"), [
          "cards",
          "shown",
        ])}
        {line(
          t(
            "承诺和封存与本浏览器当时收到的一致",
            "The commitment and seal are those that this browser saw arrive",
          ),
          ["changed", "chain"],
          Boolean(seen?.committedInTime && seen.proof),
          t("本浏览器没有见证这一局的全过程", "This browser did not watch the whole round"),
        )}
        {line(
          t("公共随机数的签名和时间正确", "The beacon is genuine, and the right one"),
          ["beacon"],
          Boolean(proof.beacon),
        )}
        {proof.beacon &&
          line(
            t("封存早于公共随机数", "The seal arrived before the beacon existed"),
            [],
            witness.sealedBeforeBeacon(seen, proof),
            t(
              "时序未获证明：没有看到封存早于公共随机数",
              "Timing unproved: the seal was not seen before the beacon",
            ),
          )}
        {proof.beacon &&
          proof.beacon.chain !== QUICKNET.hash &&
          line(
            "",
            [],
            false,
            t(
              "随机数来源由运营方指定，不是 drand quicknet",
              "The operator chose this beacon. It is not drand quicknet",
            ),
          )}
        {line(
          t(`我的 ${ownBets} 笔下注都在封存之内`, `My bets (${ownBets}) are under the seal`),
          ["bets"],
          ownBets > 0,
        )}
        {line(
          t("我的输赢与牌面相符", "My result follows from the cards"),
          ["result"],
          Boolean(seen?.result && seen.proof),
        )}
      </ul>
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
    </>
  );
}
