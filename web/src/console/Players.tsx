import { create } from "@bufbuild/protobuf";
import { useState } from "preact/hooks";
import { ListBetsResponseSchema } from "../gen/jiule/v1/books_pb";
import { type Settled, SettledSchema } from "../gen/jiule/v1/game_pb";
import { PlayerDetailSchema, ProfileListSchema } from "../gen/jiule/v1/operator_pb";
import { EntryListSchema, ResultListSchema } from "../gen/jiule/v1/play_pb";
import { exact, t, when } from "../shared/language";
import { useLoaded } from "../shared/useLoaded";
import { areaName, entryKind, refusalText } from "../shared/words";
import { act, actions, read } from "./api";
import * as parts from "./parts";
import { Action, Export, Failure, Figure, Grid, List } from "./parts";

export function Players() {
  const [query, setQuery] = useState("");
  return (
    <>
      <h1>{t("玩家", "Players")}</h1>
      <div class="row">
        <input
          type="search"
          aria-label={t("查找玩家", "Find a player")}
          placeholder={t("昵称、用户名、ID 或 JWT subject", "Name, username, id or JWT subject")}
          onInput={({ currentTarget }) => setQuery(currentTarget.value)}
        />
        <Export name="players" />
      </div>
      <List
        key={query}
        title={t("结果", "Found")}
        load={async (cursor) => {
          const page = await read(ProfileListSchema, "players", { query, cursor, limit: 30 });
          return { items: page.profiles, cursor: page.cursor };
        }}
        columns={{
          [t("昵称", "Name")]: (one) => parts.playerLink(one.player),
          ID: (one) => one.player?.playerId,
          [t("用户名", "Username")]: (one) => one.username,
          [t("注册时间", "Since")]: (one) => when(one.createdAtMs),
          [t("状态", "Status")]: (one) => (one.suspended ? t("已停用", "Suspended") : ""),
        }}
      />
    </>
  );
}

export function Bets({ path }: { path: string }) {
  return (
    <List
      title={t("下注与拒绝", "Bets and refusals")}
      load={async (cursor) => {
        const page = await read(ListBetsResponseSchema, `${path}/bets`, { cursor, limit: 20 });
        return { items: page.bets, cursor: page.cursor };
      }}
      columns={{
        [t("时间", "When")]: ({ judgedAtMs }) => judgedAtMs && parts.toTheMillisecond(judgedAtMs),
        [t("牌局", "Round")]: ({ bet }) => bet && parts.roundLink(bet),
        [t("玩家", "Player")]: ({ playerId }) => parts.idLink(playerId),
        [t("区域", "Area")]: ({ bet }) => bet && areaName(bet.area - 1),
        [t("金额", "Amount")]: ({ bet }) => exact(bet?.amount),
        [t("结果", "Verdict")]: ({ refusal }) =>
          refusal ? <span class="bad">{refusalText(refusal)}</span> : t("已接受", "Accepted"),
      }}
    />
  );
}

export const resultColumns = (): parts.Columns<Settled> => ({
  [t("牌局", "Round")]: (one) => (one.round ? parts.roundLink(one) : entryKind("carried_forward")),
  [t("玩家", "Player")]: (one) =>
    one.playerId === "forfeits" ? t("逃跑罚没", "Forfeited") : parts.idLink(one.playerId),
  [t("下注", "Staked")]: (one) =>
    one.banked
      ? t("坐庄", "Banker")
      : one.stakes.some(Boolean) && exact(one.stakes.reduce((a, b) => a + b)),
  [t("逃跑", "Ran away")]: (one) => (one.ranAway ? t("是", "Yes") : ""),
  [t("输赢", "Result")]: (one) => parts.amount(one.net),
});

export function Player({ id }: { id: string }) {
  const path = `players/${encodeURIComponent(id)}`;
  const { value, error } = useLoaded(() => read(PlayerDetailSchema, path), [actions.value], 3000);
  if (!value?.profile || !value.standing) return <Failure error={error} />;
  const { profile, standing } = value;
  return (
    <>
      <h1>
        {parts.playerLink(profile.player)}{" "}
        <small>{[id, profile.username, profile.subject].filter(Boolean).join(" · ")}</small>{" "}
        {profile.suspended && <span class="tag bad">{t("已停用", "Suspended")}</span>}
        {profile.coinsLocked && <span class="tag bad">{t("金币已锁定", "Coins locked")}</span>}
        {profile.erased && <span class="tag">{t("已抹除", "Erased")}</span>}
      </h1>
      <div class="figures">
        <Figure label={t("可用", "Available")} value={exact(standing.balance?.available)} />
        <Figure label={t("冻结与下注", "Held")} value={exact(standing.balance?.held)} />
      </div>
      <div class="row">
        <Action
          label={t("增减金币", "Credit or debit")}
          run={(fields, key) => act("transfers", { ...fields, key, playerId: id })}
        >
          <label>
            {t("金额（负数为扣除）", "Amount (negative to debit)")}
            <input name="amount" required pattern="-?[0-9]+" />
          </label>
        </Action>
        <Action
          label={profile.suspended ? t("恢复账号", "Reinstate") : t("停用账号", "Suspend")}
          run={({ reason, lockCoins }) =>
            profile.suspended
              ? act(`${path}/reinstate`, { reason })
              : act(`${path}/suspend`, { reason, lockCoins: Boolean(lockCoins) })
          }
        >
          {!profile.suspended && (
            <label class="choice">
              <input type="checkbox" name="lockCoins" />
              {t("同时禁止转出金币", "Refuse withdrawals too")}
            </label>
          )}
        </Action>
        <Action
          label={t("抹除个人资料", "Erase personal data")}
          run={(f) => act(`${path}/erase`, f)}
        >
          <p>
            {t(
              "不可撤销。玩家将无法再登录。",
              "This is for good. The player cannot sign in again.",
            )}
          </p>
        </Action>
        <Export name="ledger" query={{ playerId: id }} />
      </div>
      {standing.archivedUntilMs !== undefined && (
        <parts.Archived
          what={t(
            `${when(standing.archivedUntilMs)} 及以前的下注和逃跑记录已归档，不在下面的列表中。`,
            `Bets and running away up to ${when(standing.archivedUntilMs)} are archived, and are not listed below.`,
          )}
          flags={`--player ${id}`}
        />
      )}
      <div class="pair">
        <section>
          <h2>{t("冻结中", "Holds")}</h2>
          <Grid
            rows={standing.holds}
            columns={{
              [t("牌局", "Round")]: (hold) => `${hold.tableId}/${hold.round}`,
              [t("类型", "As")]: (hold) =>
                hold.frozen ? t("坐庄", "Banker") : t("下注", "Stakes"),
              [t("金额", "Amount")]: (hold) => exact(hold.amount),
            }}
          />
        </section>
        <section>
          <h2>{t("逃跑记录", "Rounds run away from")}</h2>
          <Grid rows={standing.forcedExits} columns={resultColumns()} />
        </section>
      </div>
      <List
        title={t("账本", "Ledger")}
        load={async (before) => {
          const page = await read(EntryListSchema, `${path}/entries`, { before, limit: 20 });
          return { items: page.entries, cursor: page.next ? `${page.next}` : "" };
        }}
        columns={{
          [t("时间", "When")]: (entry) => when(entry.createdAtMs),
          [t("类型", "Kind")]: (entry) => entryKind(entry.kind),
          [t("牌局", "Round")]: parts.roundLink,
          [t("金额", "Amount")]: (entry) => parts.amount(entry.amount),
        }}
      />
      <List
        title={t("每局输赢", "Results")}
        load={async (before) => {
          const page = await read(ResultListSchema, `${path}/results`, { before, limit: 20 });
          const net = page.carriedForward;
          const archived = net === undefined ? [] : [create(SettledSchema, { net, playerId: id })];
          return { items: [...page.results, ...archived], cursor: page.next ? `${page.next}` : "" };
        }}
        columns={resultColumns()}
      />
      <Bets path={path} />
    </>
  );
}
