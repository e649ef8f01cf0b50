import { create } from "@bufbuild/protobuf";
import { Problem } from "../client/http";
import { RoomListSchema, type RoomSummary, TableListSchema } from "../gen/jiule/v1/play_pb";
import { Card } from "../shared/Card";
import { LanguageSwitch } from "../shared/LanguageSwitch";
import { t, unrounded } from "../shared/language";
import { useLoaded } from "../shared/useLoaded";
import { tableName, tableStatus } from "../shared/words";
import { Icon, IconButton } from "./Icon";
import { Name } from "./Name";
import { Purse } from "./Purse";
import { Menu } from "./panels/Menu";
import { Rules } from "./panels/Rules";
import { Tables } from "./panels/Tables";
import { base, brandName, config } from "./state/config";
import { own } from "./state/link";
import { show } from "./state/screen";
import { readPublic } from "./state/session";

async function listRooms() {
  try {
    return await readPublic(RoomListSchema, "/v1/rooms");
  } catch (error) {
    if (!(error instanceof Problem && error.status === 404)) throw error;
  }
  // During an upgrade, a gateway of release 0.1.0 may answer. It lists only tables.
  const { tables } = await readPublic(TableListSchema, "/v1/tables");
  const rooms = tables
    .filter((state) => !state.retired)
    .map(({ room, tableId, phase, paused, delayed, banker, playerCount }) => ({
      room,
      playerCount,
      tableCount: 1,
      table: { tableId, phase, paused, delayed, banker },
    }));
  return create(RoomListSchema, { rooms });
}

export function Lobby() {
  const isOffline = own.status.value === "offline";
  const { value, error } = useLoaded(
    listRooms,
    [isOffline],
    (last) => last?.refreshAfterMs || 3000,
  );
  // A gateway that is only busy has not made the last list wrong.
  const isDown = error && !(value && error instanceof Problem && error.status === 429);
  return (
    <div class="lobby">
      <header class="bar">
        <Purse />
        <LanguageSwitch />
        <IconButton name="menu" label={t("菜单", "Menu")} onClick={() => show(<Menu />)} />
      </header>
      <main>
        <div class="hero">
          {config.value?.logo ? (
            <img src={`${base}/logo`} alt="" />
          ) : (
            <span class="cards" aria-hidden="true">
              <Card card="QH" />
              <Card card="QD" />
            </span>
          )}
          <h1>{brandName()}</h1>
          <p>{t("两张牌九 · 每一局都可验证", "Two-card Pai Gow · every deal provable")}</p>
        </div>
        <div role="status">
          {isDown && (
            <p class="down">
              {t(
                "无法连接服务器，暂时看不到牌桌。正在重试…",
                "The server cannot be reached, so no tables are shown. Trying again…",
              )}
            </p>
          )}
        </div>
        <ul class="rooms">
          {!isDown &&
            value?.rooms.map((summary) => (
              <Room
                key={summary.tableCount > 1 ? summary.room?.id : summary.table?.tableId}
                summary={summary}
              />
            ))}
        </ul>
      </main>
      <footer>
        <button type="button" class="link" onClick={() => show(<Rules />)}>
          {t("游戏规则", "How to play")}
        </button>
        <p>
          {t("仅使用虚拟金币，不可充值或兑现。", "Virtual coins only. No payments, no cash-out.")}
        </p>
      </footer>
    </div>
  );
}

function Room({ summary }: { summary: RoomSummary }) {
  const { room, table, tableCount, playerCount } = summary;
  if (!room || !table) return null;
  return (
    <li>
      <a class="room" href={`#/table/${table.tableId}`}>
        <h2>{tableName({ room, tableId: tableCount > 1 ? room.id : table.tableId })}</h2>
        <span class="crowd">
          <Icon name="people" />
          {t(`${playerCount} 人`, `${playerCount} playing`)}
        </span>
        <dl>
          <dt>{t("庄家", "Banker")}</dt>
          <dd>
            <Name player={table.banker} />
          </dd>
          <dt>{t("限注", "Limits")}</dt>
          <dd>
            {unrounded(room.minimumBet)} – {unrounded(room.playerLimit)}
          </dd>
          {room.bettorMinimum > 0n && (
            <>
              <dt>{t("准入", "To bet")}</dt>
              <dd>{unrounded(room.bettorMinimum)}</dd>
            </>
          )}
          <dt>{t("上庄", "To bank")}</dt>
          <dd>{unrounded(room.bankerMinimum)}</dd>
        </dl>
        <span class="live">{tableStatus(table)}</span>
        <span class="primary">{t("入座", "Play")}</span>
      </a>
      {tableCount > 1 && (
        <button type="button" class="link" onClick={() => show(<Tables room={room} />)}>
          {t(`选择牌桌（共 ${tableCount} 桌）`, `Choose one of ${tableCount} tables`)}
        </button>
      )}
    </li>
  );
}
