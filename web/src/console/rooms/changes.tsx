/** Opening, editing and closing a room. The server previews each change before it is made. */

import type { JsonObject } from "@bufbuild/protobuf";
import { useMutation } from "@tanstack/react-query";
import { Alert, App } from "antd";
import { useNavigate } from "react-router";
import {
  type CatalogRoom,
  CatalogSchema,
  ChangeRoomsResponseSchema,
} from "../../gen/jiule/v1/rooms_pb";
import { exact, t } from "../../shared/language";
import { path, post, read } from "../data/api";
import { begin, Warnings } from "../parts/Dialog";
import { TextField } from "../parts/fields";
import { columnsOf, Grid } from "../parts/Grid";
import { failureText, Mistake, problemText } from "../words/problems";
import { settingOf, settings, settingText } from "../words/settings";
import { changesIn, SettingFields, type Typed, typedFrom } from "./SettingFields";

const preview = (id: string, changes?: JsonObject) =>
  read(ChangeRoomsResponseSchema, path`rooms/${id}/preview`, {
    settings: changes && JSON.stringify(changes),
  });

/** What the preview warned of has been read, so only the rest is shown again. */
async function change(address: string, body: object) {
  const { repeated, warningCodes = "" } = await post(ChangeRoomsResponseSchema, address, body);
  return { repeated, warningCodes: warningCodes.match(/not_heard_yet/)?.[0] };
}

async function reviewOf(id: string, before: JsonObject, changes?: JsonObject, isNew = false) {
  const { room, warningCodes, repeated } = await preview(id, changes);
  if (repeated) throw new Mistake(t("没有任何改动", "Nothing would change"));
  const after = room?.settings ?? {};
  const keys = Object.keys(settings()).filter(
    (key) => isNew || `${before[key]}` !== `${after[key]}`,
  );
  const { text, figure } = columnsOf<string>();
  const title = t("将要改动的设置", "What will change");
  return (
    <>
      {keys.length > 0 && (
        <Grid
          label={title}
          rows={keys}
          keyOf={(key) => key}
          columns={[
            text(title, (key) => settingOf(key).label),
            !isNew && figure(t("现在", "Now"), (key) => <bdi>{settingText(key, before[key])}</bdi>),
            figure(t("改为", "After"), (key) => <b>{settingText(key, after[key])}</b>),
          ]}
        />
      )}
      <Warnings codes={warningCodes} />
      {!isNew && (
        <p className="quiet">{t("从下一局开始生效。", "It holds from the next round.")}</p>
      )}
    </>
  );
}

export function editRoom(
  { id, version, settings: before = {}, closed }: CatalogRoom,
  name: string,
): void {
  begin<Typed>({
    title: closed ? t(`重新开放${name}`, `Open ${name} again`) : t(`修改${name}`, `Edit ${name}`),
    confirm: t("确认修改", "Make the change"),
    done: t("已保存，从下一局开始生效", "Saved. It holds from the next round"),
    wide: true,
    initial: typedFrom(before),
    fields: <SettingFields />,
    review: (typed) => reviewOf(id, before, changesIn(typed, before)),
    run: (typed) =>
      change(path`rooms/${id}`, {
        reason: typed.reason,
        settings: changesIn(typed, before),
        expectedVersion: `${version}`,
      }),
  });
}

export function resetRoom({ id, version, settings: before = {} }: CatalogRoom, name: string): void {
  begin({
    title: t(`把${name}恢复为配置文件的值`, `Put ${name} back to the settings file`),
    confirm: t("确认修改", "Make the change"),
    done: t("已恢复，从下一局开始生效", "Done. It holds from the next round"),
    review: () => reviewOf(id, before),
    run: ({ reason }) => change(path`rooms/${id}/reset`, { reason, expectedVersion: `${version}` }),
  });
}

export function closeRoom({ id, version, tableIds }: CatalogRoom, name: string): void {
  const count = exact(tableIds.length);
  const words = t(
    `${count} 张牌桌会在本局结算后关闭，玩家会被提示到大厅另选一桌。设置和记录都会保留，可以重新开放。`,
    `Its tables (${count}) close when this round is settled, and their players are asked to choose another in the lobby. Its settings and history stay, and it can be opened again.`,
  );
  begin({
    title: t(`关闭${name}`, `Close ${name}`),
    confirm: t("关闭房间", "Close the room"),
    done: t("房间将在本局后关闭", "It closes after this round"),
    danger: true,
    fields: <Alert className="above" type="warning" showIcon title={words} />,
    run: ({ reason }) => change(path`rooms/${id}/close`, { reason, expectedVersion: `${version}` }),
  });
}

/** The server's defaults, from the preview of a room that funds no house, which anybody may open. */
async function defaults(): Promise<JsonObject> {
  const { room } = await preview(`new-${Date.now()}`, { house_banks: false });
  return { ...room?.settings, ...room?.replaced, name: null };
}

export function useOpenRoom() {
  const { message } = App.useApp();
  const navigate = useNavigate();
  const ask = (usual: JsonObject) => {
    const idIn = (typed: Typed) => `${typed.id}`.trim();
    // A room that was dropped keeps its version, so a new one need not begin at 0.
    let version = 0n;
    begin<Typed>({
      title: t("开设房间", "Open a room"),
      confirm: t("开设房间", "Open the room"),
      done: t("房间已开设", "The room is open"),
      wide: true,
      initial: typedFrom(usual),
      fields: (
        <>
          <TextField
            name="id"
            label={settingOf("id").label}
            extra={settingOf("id").hint}
            most={48}
          />
          <SettingFields />
        </>
      ),
      review: async (typed) => {
        const [id, changes] = [idIn(typed), changesIn(typed, usual)];
        if (!/^[A-Za-z0-9][\w-]*$/.test(id))
          throw new Mistake(problemText("bad_setting", { key: "id" }));
        version = ((await preview(id, changes)).room?.version ?? 1n) - 1n;
        if ((await read(CatalogSchema, "rooms")).rooms.some((room) => room.id === id)) {
          throw new Mistake(t("已有这个编号的房间", "A room has that id already"));
        }
        return reviewOf(id, usual, changes, true);
      },
      run: async (typed) => {
        const body = {
          reason: typed.reason,
          settings: changesIn(typed, usual),
          expectedVersion: `${version}`,
        };
        const outcome = await change(path`rooms/${idIn(typed)}`, body);
        if (!outcome.warningCodes) navigate(path`/rooms/${idIn(typed)}`);
        return outcome;
      },
    });
  };
  return useMutation({
    mutationFn: defaults,
    onSuccess: ask,
    onError: (error) => void message.error(failureText(error)),
  });
}
