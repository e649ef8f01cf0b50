import { Button, Form, Input, Select } from "antd";
import { Link, useNavigate, useParams } from "react-router";
import type { RoundRecord } from "../../gen/jiule/v1/game_pb";
import { RoundListSchema } from "../../gen/jiule/v1/play_pb";
import { t } from "../../shared/language";
import { areaName } from "../../shared/words";
import { path, useRead } from "../data/api";
import { useFilters } from "../data/filters";
import { useCatalog } from "../data/rooms";
import { useTableChoices } from "../data/tables";
import { rule } from "../parts/fields";
import { columnsOf, Grid, Pager, sum } from "../parts/Grid";
import { Archived, Loaded } from "../parts/Loaded";
import { Who } from "../parts/links";
import { Screen, Section } from "../parts/Screen";
import { When } from "../parts/values";
import { roundIn } from "../words/amounts";
import { winnerName } from "./Deal";

const PAGE = 30;

export function Rounds() {
  const navigate = useNavigate();
  const catalog = useCatalog({ quiet: true });
  const choices = useTableChoices();
  const { tableId = choices[0]?.value } = useParams();
  const name = choices.find((one) => one.value === tableId)?.label ?? tableId;
  const notANumber = rule(
    (text?: string) => !roundIn(text) && t("请输入局号", "Write the round's number"),
  );
  return (
    <Screen title={t("牌局", "Rounds")}>
      <div className="row top">
        <Select
          aria-label={t("牌桌", "Table")}
          className="choice"
          popupMatchSelectWidth={false}
          showSearch={{ optionFilterProp: ["label", "value"] }}
          value={tableId}
          options={choices}
          onChange={(id) => navigate(path`/rounds/${id}`)}
        />
        <Form
          name="go"
          layout="inline"
          onFinish={({ round }) => navigate(path`/rounds/${tableId}/${roundIn(round) ?? ""}`)}
        >
          <Form.Item name="round" rules={[notANumber]}>
            <Input
              aria-label={t("局号", "Round")}
              placeholder={t("局号", "Round")}
              inputMode="numeric"
              autoComplete="off"
            />
          </Form.Item>
          <Button htmlType="submit" disabled={!tableId}>
            {t("查看", "Open")}
          </Button>
        </Form>
      </div>
      <Loaded reading={catalog}>{() => tableId && <List tableId={tableId} name={name} />}</Loaded>
    </Screen>
  );
}

function List({ tableId, name }: { tableId: string; name: string }) {
  const [{ page }] = useFilters();
  const reading = useRead(RoundListSchema, path`tables/${tableId}/rounds`, {
    before: page,
    limit: PAGE,
  });
  const { text, amount, net } = columnsOf<RoundRecord>();
  return (
    <Section title={name}>
      <Loaded reading={reading}>
        {({ rounds, archivedThrough }) => (
          <>
            <Grid
              label={name}
              rows={rounds}
              keyOf={(one) => one.round}
              columns={[
                text(t("局号", "Round"), ({ round }) => (
                  <Link to={path`/rounds/${tableId}/${round}`}>
                    {t(`第 ${round} 局`, `Round ${round}`)}
                  </Link>
                )),
                text(t("停止下注", "Betting closed"), (one) => <When at={one.closesAtMs} />),
                text(t("庄家", "Banker"), (one) => <Who player={one.banker} />),
                ...[0, 1, 2].map((at) =>
                  text(areaName(at), (one) => winnerName(one.deal?.results[at] ?? 0)),
                ),
                amount(t("注数", "Bets"), (one) => one.betCount),
                amount(t("下注额", "Staked"), (one) => sum(one.totals)),
                net(t("庄家输赢", "The banker's result"), (one) => one.bankerNet),
              ]}
            />
            {!!archivedThrough && rounds.length < PAGE && (
              <Archived flags={`--table ${tableId} --round ${archivedThrough}`}>
                {t(
                  `第 ${archivedThrough} 局及更早的牌局已归档`,
                  `Round ${archivedThrough} and those before it are archived`,
                )}
              </Archived>
            )}
            <Pager next={rounds.length === PAGE ? rounds[PAGE - 1].round : ""} />
          </>
        )}
      </Loaded>
    </Section>
  );
}
