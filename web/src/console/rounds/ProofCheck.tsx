/** Checks a round's proof in the browser, with the same code as the players' page. */

import { useQuery } from "@tanstack/react-query";
import { Button } from "antd";
import { type Chain, QUICKNET } from "../../fairness/chain";
import { type Finding, verdictOf } from "../../fairness/finding";
import { compare, noteDeal, nothingSeen } from "../../fairness/sightings";
import { checksOf, type Proof } from "../../fairness/verify";
import type { RoundDetail } from "../../gen/jiule/v1/operator_pb";
import { Checks, Digests, verdictName } from "../../shared/Checks";
import { t } from "../../shared/language";
import { save } from "../finance/Downloads";
import { Section } from "../parts/Screen";
import { Mark } from "../parts/values";

async function findingOf({ record, proof: text }: RoundDetail, chains: Chain[]): Promise<Finding> {
  const proof: Proof = JSON.parse(text);
  const [outcomes, witnessed] = [await checksOf(proof, chains), nothingSeen()];
  const finding = {
    tableId: record?.tableId ?? "",
    round: Number(record?.round),
    witnessed,
    outcomes,
  };
  if (!outcomes.format || !record?.deal) return finding;
  // What this screen shows must be what the proof is about.
  noteDeal(witnessed, 0, record.deal, record.totals);
  const isThisRound = proof.tableId === finding.tableId && proof.round === finding.round;
  outcomes.shown = isThisRound && compare(witnessed, proof).shown;
  return { ...finding, proof };
}

export function ProofCheck({ detail }: { detail: RoundDetail }) {
  const chains: Chain[] = [
    QUICKNET,
    ...(detail.beaconChain ? [JSON.parse(detail.beaconChain)] : []),
  ];
  const { data: finding } = useQuery({
    queryKey: ["proof", detail.proof],
    queryFn: () => findingOf(detail, chains),
  });
  const verdict = verdictOf(finding);
  const name = `${detail.record?.tableId}-${detail.record?.round}.json`;
  const actions = (
    <>
      <Mark tone={verdict === "checked" ? "good" : verdict === "failed" ? "bad" : "plain"}>
        {verdictName(verdict)}
      </Mark>
      <Button onClick={() => save(name, new Blob([detail.proof]))}>
        {t("下载证明", "Download the proof")}
      </Button>
    </>
  );
  return (
    <Section title={t("公平性证明", "The proof")} actions={actions}>
      <div className="proof">
        {finding && <Checks finding={finding} chains={chains} />}
        {finding?.proof && <Digests proof={finding.proof} />}
      </div>
    </Section>
  );
}
