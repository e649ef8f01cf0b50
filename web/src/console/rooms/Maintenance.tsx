import { Button, Form, Input, Select } from "antd";
import dayjs, { type Dayjs } from "dayjs";
import type { Maintenance as Window } from "../../gen/jiule/v1/game_pb";
import { DoneSchema } from "../../gen/jiule/v1/operator_pb";
import { ChangeRoomsResponseSchema } from "../../gen/jiule/v1/rooms_pb";
import { lengthOf, t } from "../../shared/language";
import { post, serverNowMs } from "../data/api";
import { useNames } from "../data/rooms";
import { useMe } from "../data/session";
import { begin } from "../parts/Dialog";
import { AmountField, rule, TextField } from "../parts/fields";
import { columnsOf, Grid } from "../parts/Grid";
import { RoomLink } from "../parts/links";
import { Section } from "../parts/Screen";
import { When } from "../parts/values";
import { amountOf } from "../words/amounts";
import { problemText } from "../words/problems";
import { dateAndTime, dateOf, withZone } from "../words/time";
import { meansNow, momentsIn, written } from "../words/typedTimes";

interface Values {
  roomId: string;
  starts?: string;
  minutes: string;
  text?: string;
}

const MOST_MINUTES = 30n * 1440n;

const startsIn = (text?: string) => (meansNow(text) ? [] : momentsIn(text, dayjs(serverNowMs())));

function wrongStart(text = "") {
  const [at, other] = startsIn(text);
  if (other) {
    const [one, two] = [written(at), written(other)];
    return t(
      `是 ${one} 还是 ${two}？请写其中一个`,
      `Do you mean ${one} or ${two}? Write one of them`,
    );
  }
  if (at) return +at < serverNowMs() && problemText("in_the_past");
  return !!text.trim() && !meansNow(text) && t("请写出日期和时间", "Write both a date and a time");
}

export function Maintenance({ windows, roomId = "" }: { windows: Window[]; roomId?: string }) {
  const mayChange = useMe().may("administer");
  const { roomChoices, nameOf } = useNames();
  const everyRoom = t("所有房间", "Every room");
  const example = `${dateOf(serverNowMs() + 86_400_000)} 03:00`;
  const schedule = () => {
    // "Tomorrow" must not move on between the review and the action.
    let at: Dayjs | undefined;
    begin<Values>({
      title: t("安排维护", "Schedule maintenance"),
      confirm: t("安排", "Schedule it"),
      done: t("维护已安排", "It is scheduled"),
      initial: { roomId, minutes: "30" },
      fields: (
        <>
          <AmountField name="minutes" label={t("时长（分钟）", "Minutes")} ceiling={MOST_MINUTES} />
          <Form.Item
            name="starts"
            label={t("开始时间", "It begins at")}
            extra={t(
              `如 ${example} 或 明天凌晨3点。不填则立即开始`,
              `Such as ${example} or tomorrow 3am. Leave it empty to begin now`,
            )}
            rules={[rule(wrongStart)]}
          >
            <Input autoComplete="off" />
          </Form.Item>
          <Form.Item name="roomId" label={t("房间", "Room")}>
            <Select options={[{ value: "", label: everyRoom }, ...roomChoices()]} />
          </Form.Item>
          <TextField
            name="text"
            label={t("告知玩家的话（可不填）", "What players are told, if anything")}
            most={200}
            optional
          />
        </>
      ),
      review: async ({ roomId, starts, minutes }) => {
        const [where, length] = [
          roomId ? nameOf(roomId) : everyRoom,
          lengthOf(Number(amountOf(minutes))),
        ];
        at = startsIn(starts)[0];
        const from = at ? withZone(+at) : t("现在", "now");
        return (
          <p>
            {t(
              `${where}从${from}起停止开局 ${length}，之后自动恢复。`,
              `${where} rests for ${length} from ${from}, and then reopens by itself.`,
            )}
          </p>
        );
      },
      run: ({ roomId, minutes, text, reason }) =>
        post(ChangeRoomsResponseSchema, "maintenance", {
          reason,
          text,
          roomId: roomId || undefined,
          starts: at?.format() ?? "now",
          lasts: `${amountOf(minutes)}m`,
        }),
    });
  };
  const cancel = ({ id, roomId, startsAtMs, endsAtMs }: Window) =>
    begin({
      title: t("取消或提前结束维护", "Call off this maintenance"),
      intro: `${roomId ? nameOf(roomId) : everyRoom}${t("：", ": ")}${dateAndTime(startsAtMs)} – ${dateAndTime(endsAtMs)}`,
      confirm: t("取消维护", "Call it off"),
      done: t("维护已取消", "It is called off"),
      run: ({ reason }) => post(DoneSchema, `maintenance/${id}/cancel`, { reason }),
    });
  const { text, prose } = columnsOf<Window>();
  const title = t("维护", "Maintenance");
  return (
    <Section
      title={title}
      actions={
        mayChange && <Button onClick={schedule}>{t("安排维护", "Schedule maintenance")}</Button>
      }
    >
      {windows.length ? (
        <Grid
          label={title}
          rows={windows}
          keyOf={(one) => one.id}
          columns={[
            text(t("开始", "Begins"), (one) => <When at={one.startsAtMs} />),
            text(t("结束", "Ends"), (one) => <When at={one.endsAtMs} />),
            text(t("房间", "Room"), (one) =>
              one.roomId ? <RoomLink id={one.roomId} /> : everyRoom,
            ),
            prose(t("告知玩家的话", "Players are told"), (one) => <bdi>{one.text}</bdi>),
            mayChange &&
              text(t("操作", "Actions"), (one) => (
                <Button size="small" onClick={() => cancel(one)}>
                  {t("取消维护", "Call off")}
                </Button>
              )),
          ]}
        />
      ) : (
        <p className="quiet">{t("没有安排维护", "None is scheduled")}</p>
      )}
    </Section>
  );
}
