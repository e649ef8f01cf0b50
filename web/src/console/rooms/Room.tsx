import { Alert, Button, Descriptions } from "antd";
import { Link, useParams } from "react-router";
import type { CatalogRoom } from "../../gen/jiule/v1/rooms_pb";
import { t } from "../../shared/language";
import { path, withQuery } from "../data/api";
import { useCatalog, useHealth, useNames } from "../data/rooms";
import { useMe } from "../data/session";
import { misfit } from "../overview/Findings";
import { Loaded } from "../parts/Loaded";
import { Screen, Section } from "../parts/Screen";
import { Id, Mark } from "../parts/values";
import { problemText } from "../words/problems";
import { settings, settingText } from "../words/settings";
import { Controls, Notice } from "./Controls";
import { closeRoom, editRoom, resetRoom } from "./changes";
import { FormerTables } from "./FormerTables";
import { Maintenance } from "./Maintenance";
import { RoomMark } from "./RoomList";
import { Tables } from "./Tables";

export function Room() {
  const { roomId = "" } = useParams();
  const me = useMe();
  const [catalog, health] = [useCatalog(), useHealth()];
  const name = useNames().nameOf(roomId);
  const room = catalog.data?.rooms.find((one) => one.id === roomId);
  const actions = room && (
    <>
      {me.may("read_books") && (
        <Link to={withQuery("/totals", { room: roomId })}>{t("每日汇总", "Its totals")}</Link>
      )}
      {!room.closed && (
        <Controls
          address={path`rooms/${roomId}`}
          name={name}
          paused={room.paused}
          notice={room.notice}
        />
      )}
      {me.may("administer") && !room.closed && (
        <Button danger onClick={() => closeRoom(room, name)}>
          {t("关闭房间", "Close the room")}
        </Button>
      )}
    </>
  );
  const marks = room && (
    <>
      <RoomMark room={room} allPaused={!!catalog.data?.paused} />
      <Id of={roomId} />
    </>
  );
  return (
    <Screen title={name} marks={marks} actions={actions}>
      <Loaded reading={catalog}>
        {({ maintenance }) =>
          room ? (
            <>
              {room.problem && (
                <Alert type="warning" showIcon title={misfit()} description={t("", room.problem)} />
              )}
              <Notice text={room.notice} />
              <Settings room={room} name={name} />
              {health.data && !room.closed && (
                <Tables tables={health.data.tables.filter((one) => one.roomId === roomId)} />
              )}
              <FormerTables roomId={roomId} />
              <Maintenance
                roomId={roomId}
                windows={maintenance.filter((one) => [roomId, ""].includes(one.roomId))}
              />
            </>
          ) : (
            <Alert type="error" showIcon title={problemText("no_such_room")} />
          )
        }
      </Loaded>
    </Screen>
  );
}

function Settings({ room, name }: { room: CatalogRoom; name: string }) {
  const { overrides = {}, replaced = {} } = room;
  const items = Object.entries(settings()).map(([key, { label }]) => {
    const was = settingText(key, replaced[key]);
    const children = (
      <span>
        <bdi>{settingText(key, key === "name" ? room.name : room.settings?.[key])}</bdi>
        {room.inFile && key in overrides && (
          <Mark tone="warn">{t(`原为 ${was}`, `was ${was}`)}</Mark>
        )}
      </span>
    );
    return { key, label, children };
  });
  const actions = useMe().may("administer") && (
    <>
      {room.inFile && Object.keys(overrides).length > 0 && (
        <Button onClick={() => resetRoom(room, name)}>
          {t("恢复为配置文件的值", "Go back to the settings file")}
        </Button>
      )}
      <Button type="primary" onClick={() => editRoom(room, name)}>
        {room.closed ? t("重新开放", "Open it again") : t("修改设置", "Edit")}
      </Button>
    </>
  );
  return (
    <Section title={t("设置", "Settings")} actions={actions}>
      <Descriptions
        size="small"
        column={{ xs: 1, sm: 1, md: 2, lg: 2, xl: 3, xxl: 4 }}
        items={items}
      />
    </Section>
  );
}
