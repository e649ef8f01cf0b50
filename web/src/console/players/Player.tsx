import { Alert, Descriptions } from "antd";
import type { ReactNode } from "react";
import { Link, useParams } from "react-router";
import { ListApprovalsResponseSchema } from "../../gen/jiule/v1/books_pb";
import {
  type PlayerDetail,
  PlayerDetailSchema,
  type Profile,
} from "../../gen/jiule/v1/operator_pb";
import { exact, t } from "../../shared/language";
import { path, serverNowMs, useRead } from "../data/api";
import { isHouse } from "../data/players";
import { fateText } from "../finance/attempts";
import { sentText } from "../finance/repeats";
import { Loaded } from "../parts/Loaded";
import { KindMark, RoundLink, useAccountName } from "../parts/links";
import { Figures, Screen, Section } from "../parts/Screen";
import { Amount, Id, withSign } from "../parts/values";
import { dateAndTime } from "../words/time";
import { Actions } from "./Actions";
import { ProfileMarks } from "./Players";
import { Timeline } from "./Timeline";

export function Player() {
  const { playerId = "" } = useParams();
  const reading = useRead(PlayerDetailSchema, path`players/${playerId}`, {}, { seconds: 3 });
  const profile = reading.data?.profile;
  const name = useAccountName(playerId, profile?.player?.name ?? "");
  const marks = (
    <>
      <KindMark id={playerId} />
      {profile && <ProfileMarks profile={profile} />}
      <Id of={playerId} />
    </>
  );
  const actions = reading.data && <Actions id={playerId} name={name} detail={reading.data} />;
  return (
    <Screen title={name} marks={marks} actions={actions}>
      <Loaded reading={reading}>
        {(detail) => (
          <>
            {profile?.suspended && <Suspension profile={profile} />}
            <Waiting id={playerId} />
            <Standing id={playerId} detail={detail} />
            <Timeline id={playerId} version={detail.standing?.balance?.version} />
          </>
        )}
      </Loaded>
    </Screen>
  );
}

function Waiting({ id }: { id: string }) {
  const waiting = useRead(ListApprovalsResponseSchema, "approvals").data?.approvals ?? [];
  return waiting
    .filter((one) => one.playerId === id)
    .map((one) => (
      <Alert
        key={one.id}
        role="status"
        type="warning"
        showIcon
        title={sentText(one.operator, one.askedAtMs, one.amount, fateText("waiting"))}
        action={<Link to="/approvals">{t("审批", "Approvals")}</Link>}
      />
    ));
}

function Suspension({ profile: { suspendedUntilMs, suspensionMessage } }: { profile: Profile }) {
  const until = suspendedUntilMs && dateAndTime(suspendedUntilMs);
  const title = until
    ? t(`封禁至 ${until}`, `Suspended until ${until}`)
    : t("封禁中，没有期限", "Suspended, with no end");
  const told = suspensionMessage && (
    <>
      {t("玩家看到：", "They are told: ")}
      <bdi>{suspensionMessage}</bdi>
    </>
  );
  return <Alert role="status" type="error" showIcon title={title} description={told} />;
}

function Standing({ id, detail: { profile, standing } }: { id: string; detail: PlayerDetail }) {
  const { balance, holds = [], limits } = standing ?? {};
  const facts: [string, ReactNode][] = [
    [t("用户名", "Username"), profile?.username],
    [t("平台用户标识", "Id at your site"), profile?.subject],
    [
      t("注册时间", "Signed up"),
      !isHouse(id) && !!profile?.createdAtMs && dateAndTime(profile.createdAtMs),
    ],
    [
      t("自设每日亏损上限", "Their own daily loss limit"),
      limits?.lossLimit !== undefined && exact(limits.lossLimit),
    ],
    [
      t("今日输赢", "Their result today"),
      limits?.lossLimit !== undefined && withSign(limits.netToday),
    ],
    [
      t("自设休息至", "On a break until"),
      (limits?.breakUntilMs ?? 0) > serverNowMs() && dateAndTime(limits?.breakUntilMs ?? 0),
    ],
    ...holds.map((hold): [string, ReactNode] => [
      hold.frozen ? t("坐庄冻结", "Frozen as banker") : t("下注中", "Staked"),
      <>
        {exact(hold.amount)} · <RoundLink of={hold} />
      </>,
    ]),
  ];
  const items = facts.flatMap(([label, value], key) =>
    value ? [{ key, label, children: <bdi className="prose">{value}</bdi> }] : [],
  );
  return (
    <>
      <Figures
        of={[
          [
            t("金币总额", "Coins in all"),
            <Amount key="all" of={balance && balance.available + balance.held} />,
          ],
          [t("可用", "Available"), <Amount key="available" of={balance?.available} />],
          [t("牌局占用", "In play"), <Amount key="held" of={balance?.held} />],
        ]}
      />
      {items.length > 0 && (
        <Section title={t("资料", "Details")}>
          <Descriptions
            className="facts"
            size="small"
            column={{ xs: 1, sm: 1, md: 2, lg: 2, xl: 3, xxl: 4 }}
            items={items}
          />
        </Section>
      )}
    </>
  );
}
