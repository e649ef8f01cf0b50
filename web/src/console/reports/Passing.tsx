import { Alert } from "antd";
import { PlayerKind } from "../../gen/jiule/v1/game_pb";
import {
  type FindPassingResponse_Evidence,
  type FindPassingResponse_Finding,
  FindPassingResponseSchema,
} from "../../gen/jiule/v1/reports_pb";
import { exact, t } from "../../shared/language";
import { useRead } from "../data/api";
import { useFilters } from "../data/filters";
import { percent } from "../parts/Chart";
import { ChoiceFilter } from "../parts/filters";
import { columnsOf, Grid } from "../parts/Grid";
import { Loaded } from "../parts/Loaded";
import { RoundLink, Who } from "../parts/links";
import { Screen, Section } from "../parts/Screen";
import { dateAndTime } from "../words/time";

export function Passing() {
  const [{ weeks }] = useFilters();
  const reading = useRead(
    FindPassingResponseSchema,
    "reports/coin-passing",
    { weeks },
    { seconds: 60 },
  );
  const choices = [1, 2, 3, 4, 5].map((count) => ({
    value: `${count}`,
    label: count > 1 ? t(`近 ${count} 周`, `The last ${count} weeks`) : t("本周", "This week"),
  }));
  return (
    <Screen
      title={t("疑似倒币", "Likely coin passing")}
      actions={<ChoiceFilter name="weeks" label={t("时间", "Weeks")} usual="2" choices={choices} />}
    >
      <Loaded reading={reading}>
        {({ findings, findingCount, countedUntilMs }) => {
          const [count, shown, at] = [
            exact(findingCount),
            findings.length,
            dateAndTime(countedUntilMs),
          ];
          const title = findingCount
            ? t(
                `发现 ${count} 组，列出金额最大的 ${shown} 组。这些只是线索，不是证据`,
                `Groups found: ${count}. The ${shown} with the most coins are below. They are suspicions, not proof`,
              )
            : t("没有发现可疑的账号", "No accounts look as if they pass coins");
          return (
            <>
              <Alert
                role="status"
                type="info"
                showIcon
                title={title}
                description={t(`统计到 ${at}。`, `Counted up to ${at}.`)}
              />
              {findings.map((one, at) => (
                <Group key={at} number={at + 1} finding={one} />
              ))}
            </>
          );
        }}
      </Loaded>
    </Screen>
  );
}

function Group({ number, finding }: { number: number; finding: FindPassingResponse_Finding }) {
  const { kind, week, accountCount, evidence } = finding;
  const what = {
    one_banker: t(
      "多个新账号几乎只在同一个庄家那里下注",
      "New accounts bet almost only against one banker",
    ),
    each_others_bank: t("这些账号轮流坐庄，互相下注", "Accounts bet against each other's banks"),
    opposite_doors: t("这些账号总在同一局押不同的门", "Accounts keep taking opposite doors"),
  }[kind];
  const title = `${number}. ${what ?? finding.summary}`;
  const { text, figure, amount, net } = columnsOf<FindPassingResponse_Evidence>();
  const [staked, isDoors] = [exact(finding.staked), kind === "opposite_doors"];
  const hasBots = evidence.some((one) => one.player?.kind === PlayerKind.BOT);
  return (
    <Section title={title}>
      <p className="quiet">
        {t(
          `${week} 起的一周，${accountCount} 个账号，共下注 ${staked}。`,
          `In the week from ${week}, ${accountCount} accounts staked ${staked}.`,
        )}
      </p>
      {hasBots && (
        <p className="quiet">
          {t(
            "受怀疑的是真人玩家。任何人都能注册机器人，列出机器人只是为了说明金币的来路。",
            "Only the people here are suspected. Anybody can sign a bot up, so bots are listed to show how the coins moved.",
          )}
        </p>
      )}
      <Grid
        label={title}
        rows={evidence}
        keyOf={(one) => `${one.player?.playerId} ${one.other?.playerId}`}
        columns={[
          text(t("玩家", "Player"), (one) => <Who player={one.player} />),
          text(isDoors ? t("另一个闲家", "The other bettor") : t("庄家", "Banker"), (one) => (
            <Who player={one.other} />
          )),
          amount(t("局数", "Rounds"), (one) => one.rounds),
          amount(t("下注额", "Staked"), (one) => one.staked),
          figure(
            isDoors ? t("占其局数", "Of their rounds") : t("占其下注", "Of their stakes"),
            (one) => percent(one.share),
          ),
          net(t("玩家输赢", "The player's result"), (one) => one.net),
          text(t("最近一局", "The newest round"), (one) => <RoundLink of={one} />),
        ]}
      />
    </Section>
  );
}
