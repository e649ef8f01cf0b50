/** Says, on every screen, what became of each transfer whose answer was lost. */

import { useMutation, useQuery } from "@tanstack/react-query";
import { Alert, App, Button, ConfigProvider } from "antd";
import { useEffect, useState } from "react";
import { t } from "../../shared/language";
import { queries, useMe } from "../data/session";
import { useSignal } from "../data/useSignal";
import { PlayerLink } from "../parts/links";
import { failureText } from "../words/problems";
import { dateAndTime } from "../words/time";
import {
  type Attempt,
  attempts,
  fateOf,
  fateText,
  forget,
  moveName,
  remember,
  send,
  sending,
} from "./attempts";

/** A request that was held up on its way could still arrive for about this long. */
const WATCHED_MS = 600_000;

/** About as long as it takes to see that a notice has moved. */
const SETTLING_MS = 1000;

export function OpenAttempts() {
  const { name } = useMe();
  const underWay = useSignal(sending);
  const open = useSignal(attempts).filter(
    (one) => one.operator === name && !underWay.includes(one.key),
  );
  const hasMoved = useJustChanged(open.map((one) => `${one.key} ${one.givenUpAtMs}`).join());
  return (
    <ConfigProvider componentDisabled={hasMoved}>
      {open.map((one) => (
        <OpenAttempt key={one.key} attempt={one} />
      ))}
    </ConfigProvider>
  );
}

/** These buttons ask nothing more, so a click that was meant for a neighbour must not count. */
function useJustChanged(order: string): boolean {
  const [settled, setSettled] = useState(order);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(order), SETTLING_MS);
    return () => clearTimeout(timer);
  }, [order]);
  return settled !== order;
}

function OpenAttempt({ attempt }: { attempt: Attempt }) {
  const { message } = App.useApp();
  const found = useQuery({
    queryKey: ["attempt", attempt.key],
    queryFn: () => fateOf(attempt),
    refetchInterval: ({ state }) => state.data !== "made" && 2000,
    gcTime: 0,
  });
  const fate = found.isError && found.data !== "made" ? undefined : found.data;
  const again = useMutation({
    mutationFn: () => send(attempt),
    onSuccess: (answer) =>
      answer && void message.success(fateText(answer.transfer ? "made" : "waiting"), 8),
    onError: (error) => void message.error(failureText(error), 15),
    onSettled: () => void queries.invalidateQueries(),
  });
  const { givenUpAtMs, target } = attempt;
  const isOver =
    fate === "absent" && !!givenUpAtMs && found.dataUpdatedAt > givenUpAtMs + WATCHED_MS;
  useEffect(() => {
    if (isOver) forget(attempt);
  }, [isOver, attempt]);
  if (givenUpAtMs && (!fate || fate === "absent")) return null;

  const [at, what] = [dateAndTime(attempt.sentAtMs), moveName(attempt.amount)];
  const buttons =
    fate === "absent" ? (
      <>
        <Button type="primary" onClick={() => again.mutate()}>
          {t("重新发送", "Send it again")}
        </Button>
        <Button onClick={() => remember({ ...attempt, givenUpAtMs: Date.now() })}>
          {t("不转了", "Give it up")}
        </Button>
      </>
    ) : (
      fate && <Button onClick={() => forget(attempt)}>{t("知道了", "Understood")}</Button>
    );
  return (
    <Alert
      className="attempt"
      showIcon
      type={fate === "made" ? "success" : "warning"}
      title={t(
        `${at} 的${what} 没有收到回复：${fateText(fate)}`,
        `No answer came to ${what} at ${at}. ${fateText(fate)}`,
      )}
      description={
        <div className="row">
          <span>
            {target.playerId ? <PlayerLink id={target.playerId} /> : <bdi>{target.subject}</bdi>}
          </span>
          <bdi>{attempt.reason}</bdi>
          {buttons}
        </div>
      }
    />
  );
}
