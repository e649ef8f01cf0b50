/** The pause and the notice of a table, of a room, or of everything. */

import { Alert, Button } from "antd";
import { DoneSchema } from "../../gen/jiule/v1/operator_pb";
import { t } from "../../shared/language";
import { post } from "../data/api";
import { useMe } from "../data/session";
import { begin } from "../parts/Dialog";
import { TextField } from "../parts/fields";

interface Props {
  address: string;
  name: string;
  paused: boolean;
  notice: string;
}

/** Each action says how things stood when it was begun, and fails if they no longer do. */
export function Controls({ address, name, paused, notice }: Props) {
  if (!useMe().may("administer")) return null;
  const pause = () =>
    begin({
      title: t(`暂停${name}`, `Pause ${name}`),
      intro: t(
        "本局照常结算，之后不再开局。",
        "The round that is under way is settled as usual, and no other begins.",
      ),
      confirm: t("暂停", "Pause"),
      done: t("将在本局结束后暂停", "It pauses when this round ends"),
      danger: true,
      run: ({ reason }) => post(DoneSchema, `${address}/pause`, { reason, expectedPaused: false }),
    });
  const resume = () =>
    begin({
      title: t(`恢复${name}`, `Resume ${name}`),
      confirm: t("恢复", "Resume"),
      done: t("已恢复", "Resumed"),
      run: ({ reason }) => post(DoneSchema, `${address}/resume`, { reason, expectedPaused: true }),
    });
  const editNotice = () =>
    begin<{ text: string }>({
      title: t(`${name}的公告`, `The notice for ${name}`),
      confirm: t("保存", "Save"),
      done: t("公告已更新", "The notice is up"),
      initial: { text: notice },
      fields: <TextField name="text" label={t("公告内容", "Notice")} most={200} />,
      run: (values) => post(DoneSchema, `${address}/notice`, { ...values, expectedText: notice }),
    });
  const takeDown = () =>
    begin({
      title: t(`撤下${name}的公告`, `Take down the notice for ${name}`),
      intro: <bdi>{notice}</bdi>,
      confirm: t("撤下", "Take it down"),
      done: t("公告已撤下", "The notice is down"),
      run: ({ reason }) =>
        post(DoneSchema, `${address}/notice`, { reason, text: "", expectedText: notice }),
    });
  const [stop, go] =
    address === "all"
      ? [t("全部暂停", "Pause all"), t("全部恢复", "Resume all")]
      : [t("暂停", "Pause"), t("恢复", "Resume")];
  return (
    <>
      <Button onClick={paused ? resume : pause}>{paused ? go : stop}</Button>
      <Button onClick={editNotice}>
        {notice ? t("修改公告", "Edit the notice") : t("发布公告", "Post a notice")}
      </Button>
      {notice && <Button onClick={takeDown}>{t("撤下公告", "Take the notice down")}</Button>}
    </>
  );
}

export function Notice({ text }: { text: string }) {
  if (!text) return null;
  return (
    <Alert
      role="status"
      type="info"
      showIcon
      title={t("公告", "Notice")}
      description={<bdi className="lines">{text}</bdi>}
    />
  );
}
