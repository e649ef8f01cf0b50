import { Alert, Button } from "antd";
import type { CatalogRoom } from "../../gen/jiule/v1/rooms_pb";
import { t } from "../../shared/language";
import { useCatalog, useHealth } from "../data/rooms";
import { useMe } from "../data/session";
import { columnsOf, Grid } from "../parts/Grid";
import { Loaded } from "../parts/Loaded";
import { RoomLink } from "../parts/links";
import { Screen, Section } from "../parts/Screen";
import { Mark } from "../parts/values";
import { settingOf } from "../words/settings";
import { Controls, Notice } from "./Controls";
import { useOpenRoom } from "./changes";
import { FormerTables } from "./FormerTables";
import { Maintenance } from "./Maintenance";
import { Tables } from "./Tables";

export function RoomMark({ room, allPaused }: { room: CatalogRoom; allPaused: boolean }) {
  if (room.closed) return <Mark>{t("已关闭", "Closed")}</Mark>;
  if (room.paused) return <Mark tone="warn">{t("已暂停", "Paused")}</Mark>;
  if (allPaused) return <Mark tone="warn">{t("全场暂停", "All are paused")}</Mark>;
  return <Mark tone="good">{t("开放中", "Open")}</Mark>;
}

export function RoomList() {
  const mayChange = useMe().may("administer");
  const [catalog, health] = [useCatalog(), useHealth()];
  const opening = useOpenRoom();
  const { text, prose, amount } = columnsOf<CatalogRoom>();
  const setting = (key: string) =>
    amount(settingOf(key).label, (room) => room.settings?.[key] as number);
  const actions = catalog.data && mayChange && (
    <>
      <Controls
        address="all"
        name={t("所有房间", "all rooms")}
        paused={catalog.data.paused}
        notice={catalog.data.notice}
      />
      <Button type="primary" loading={opening.isPending} onClick={() => opening.mutate()}>
        {t("开设房间", "Open a room")}
      </Button>
    </>
  );
  return (
    <Screen title={t("房间", "Rooms")} actions={actions}>
      <Loaded reading={catalog}>
        {({ rooms, paused, notice, maintenance }) => (
          <>
            {paused && (
              <Alert
                role="status"
                type="warning"
                showIcon
                title={t("所有房间都已暂停", "All rooms are paused")}
              />
            )}
            <Notice text={notice} />
            <Section title={t("所有房间", "All rooms")}>
              <Grid
                label={t("所有房间", "All rooms")}
                rows={rooms}
                keyOf={(room) => room.id}
                columns={[
                  text(t("房间", "Room"), (room) => <RoomLink id={room.id} />),
                  text(t("状态", "State"), (room) => <RoomMark room={room} allPaused={paused} />),
                  amount(t("牌桌数", "Tables"), (room) => room.tableIds.length),
                  setting("minimum_bet"),
                  setting("player_limit"),
                  setting("banker_minimum"),
                  prose(t("公告", "Notice"), (room) => <bdi>{room.notice}</bdi>),
                ]}
              />
            </Section>
            <Maintenance windows={maintenance} />
          </>
        )}
      </Loaded>
      <Loaded reading={health}>{({ tables }) => <Tables tables={tables} />}</Loaded>
      <FormerTables />
    </Screen>
  );
}
