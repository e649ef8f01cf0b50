/** Crediting and debiting: the form, and the review that comes before any coin moves. */

import { Alert, Button, Checkbox, Descriptions, Form, Radio } from "antd";
import { ListApprovalsResponseSchema } from "../../gen/jiule/v1/books_pb";
import { ListTransfersResponseSchema } from "../../gen/jiule/v1/lookups_pb";
import { PlayerDetailSchema, SubjectBalanceSchema } from "../../gen/jiule/v1/operator_pb";
import { exact, t } from "../../shared/language";
import { path, read } from "../data/api";
import { newKey, useMe } from "../data/session";
import { begin, type Outcome } from "../parts/Dialog";
import { AmountField, inFull, rule, TextField } from "../parts/fields";
import { PlayerLink } from "../parts/links";
import { amountOf } from "../words/amounts";
import { Mistake, problemText } from "../words/problems";
import { dateAndTime } from "../words/time";
import { attempts, fateOf, fateText, forget, moveName, send, type Target } from "./attempts";

type Me = ReturnType<typeof useMe>;

interface Values {
  by: "playerId" | "subject";
  who: string;
  direction: "credit" | "debit" | "all";
  amount: string;
}

/** The same amount again within this time is probably a mistake. */
const RECENT_MS = 600_000;

/** Without a `playerId`, it asks whose coins to move. */
export function TransferButton({ playerId, name }: { playerId?: string; name?: string }) {
  const me = useMe();
  if (!me.may("credit")) return null;
  const label = me.may("debit") ? t("加币或扣币", "Credit or debit") : t("加币", "Credit");
  const targetIn = ({ by, who }: Values) =>
    (playerId ? { playerId } : { [by]: who.trim() }) as Target;
  const open = () =>
    begin<Values>({
      title: name ? `${label}${t("：", ": ")}${name}` : label,
      confirm: t("确认转账", "Make the transfer"),
      done: "",
      initial: { by: me.may("look") ? "playerId" : "subject", direction: "credit" },
      fields: <Fields asksWho={!playerId} />,
      review: (values) => review(me, targetIn(values), signedIn(values)),
      run: (values) => transfer(me, targetIn(values), signedIn(values), values.reason),
    });
  return (
    <Button type="primary" onClick={open}>
      {label}
    </Button>
  );
}

function signedIn({ direction, amount }: Values): bigint | undefined {
  if (direction === "all") return undefined;
  return (amountOf(amount) as bigint) * (direction === "debit" ? -1n : 1n);
}

function Fields({ asksWho }: { asksWho: boolean }) {
  const me = useMe();
  const [direction, by] = [Form.useWatch("direction"), Form.useWatch("by")];
  const kinds = [
    { value: "playerId", label: t("玩家编号", "Player's id") },
    { value: "subject", label: t("你们平台的用户标识", "Their id at your own site") },
  ];
  const directions = [
    { value: "credit", label: t("加币", "Credit") },
    { value: "debit", label: t("扣币", "Debit") },
    { value: "all", label: t("扣除全部可用金币", "Debit all that is available") },
  ];
  return (
    <>
      {asksWho && (
        <>
          <Form.Item name="by">
            <Radio.Group aria-label={t("按什么查找", "Find them by")} options={kinds} />
          </Form.Item>
          <TextField name="who" label={kinds[by === "subject" ? 1 : 0].label} most={200} />
        </>
      )}
      <Form.Item name="direction" hidden={!me.may("debit")}>
        <Radio.Group aria-label={t("方向", "Direction")} options={directions} />
      </Form.Item>
      {direction !== "all" && (
        <AmountField name="amount" label={t("金额", "Amount")} ceiling={me.ceiling} />
      )}
    </>
  );
}

/** The transfers scope cannot look a player up by their id. */
async function accountOf(me: Me, { playerId, subject }: Target) {
  if (playerId === undefined) return read(SubjectBalanceSchema, "balance", { subject });
  if (!me.may("look")) return { playerId, balance: undefined };
  const { standing } = await read(PlayerDetailSchema, path`players/${playerId}`);
  return { playerId, balance: standing?.balance };
}

/** Earlier transfers that this one may be a mistaken repeat of. */
async function doubtsAbout(me: Me, target: Target, playerId: string, amount?: bigint) {
  const doubts = new Map<string, string>();
  const note = (key: string, atMs: bigint | number, who: string, what: string, fate: string) => {
    const at = dateAndTime(atMs);
    doubts.set(
      key,
      t(`${who} 在 ${at} 提交过${what}：${fate}`, `${who} sent ${what} at ${at}. ${fate}`),
    );
  };
  if (playerId) {
    const [{ lines }, { approvals }] = await Promise.all([
      read(ListTransfersResponseSchema, "transfers", { playerId, limit: 20 }),
      read(ListApprovalsResponseSchema, "approvals"),
    ]);
    for (const { entry, operator = "", operatorKey = "" } of lines) {
      if (entry && entry.amount === amount && Date.now() - Number(entry.createdAtMs) < RECENT_MS) {
        note(
          operatorKey,
          entry.createdAtMs,
          operator,
          moveName(amount),
          t("已经成功", "It went through"),
        );
      }
    }
    for (const one of approvals.filter(
      (one) => one.playerId === playerId && one.amount === amount,
    )) {
      note(one.key, one.askedAtMs, one.operator, moveName(amount), fateText("waiting"));
    }
  }
  for (const open of attempts.value.filter((one) => one.operator === me.name && !one.givenUpAtMs)) {
    const isTheirs = open.target.playerId
      ? open.target.playerId === playerId
      : open.target.subject === target.subject;
    if (!isTheirs) continue;
    const fate = await fateOf(open);
    if (fate === "rejected") forget(open);
    else note(open.key, open.sentAtMs, me.name, moveName(open.amount), fateText(fate));
  }
  return [...doubts];
}

async function review(me: Me, target: Target, amount?: bigint) {
  const { playerId, balance } = await accountOf(me, target);
  const doubts = await doubtsAbout(me, target, playerId, amount);
  const after = balance && balance.available + (amount ?? -balance.available);
  if (balance && after !== undefined && after < 0) {
    throw new Mistake(problemText("not_enough_coins", { available: balance.available }));
  }
  const items = [
    {
      label: t("玩家", "Player"),
      children: playerId ? <PlayerLink id={playerId} /> : <bdi>{target.subject}</bdi>,
    },
    {
      label: amount && amount > 0 ? t("加币", "Credit") : t("扣币", "Debit"),
      children: (
        <span className="large">
          {amount
            ? inFull(amount < 0 ? -amount : amount)
            : t("全部可用金币", "All that is available")}
        </span>
      ),
    },
    balance && {
      label: t("可用金币", "Available"),
      children: `${exact(balance.available)} → ${exact(after)}`,
    },
  ];
  const unticked = t("请先确认这是另一笔转账", "Say that this is another transfer, or cancel");
  return (
    <>
      <Descriptions bordered size="small" column={1} items={items.filter((one) => !!one)} />
      {!playerId && (
        <Alert
          type="warning"
          showIcon
          title={t(
            "这个用户还没有来过。请核对用户标识",
            "Nobody with that id has visited yet. Check it",
          )}
        />
      )}
      {doubts.map(([key, words]) => (
        <Alert key={key} type="warning" showIcon title={words} />
      ))}
      {doubts.length > 0 && (
        <Form.Item
          name="sure"
          valuePropName="checked"
          preserve={false}
          rules={[rule((sure) => !sure && unticked)]}
        >
          <Checkbox>
            {t("这是另一笔转账，仍要执行", "This is another transfer. Make it as well")}
          </Checkbox>
        </Form.Item>
      )}
    </>
  );
}

async function transfer(
  me: Me,
  target: Target,
  amount: bigint | undefined,
  reason: string,
): Promise<Outcome> {
  const attempt = { key: newKey(), operator: me.name, target, reason, sentAtMs: Date.now() };
  const answer = await send({ ...attempt, amount: amount?.toString() });
  if (!answer) return { done: false };
  if (!answer.transfer)
    return { done: false, shown: <Alert type="info" showIcon title={fateText("waiting")} /> };
  // The key is new, so a repeat can only be the browser's own retry of this very request.
  const [what, left] = [moveName(answer.transfer.amount), exact(answer.balance?.available)];
  const done = t(`已${what}，现有可用金币 ${left}`, `Made ${what}. ${left} is now available`);
  if (!answer.stillHeld) return { done };
  const held = exact(answer.stillHeld);
  const rest = t(
    `还有 ${held} 在牌局中，没有扣除`,
    `Another ${held} is in play, and was not taken`,
  );
  return { done, shown: <Alert type="warning" showIcon title={rest} /> };
}
