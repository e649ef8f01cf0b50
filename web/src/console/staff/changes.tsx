/** The dialogs that add an operator, replace their token, and remove them. */

import { Checkbox, Form, Radio, Select } from "antd";
import { useEffect } from "react";
import {
  AddOperatorResponseSchema,
  type Operator,
  RemoveOperatorResponseSchema,
  RotateTokenResponseSchema,
} from "../../gen/jiule/v1/staff_pb";
import { lengthOf, t } from "../../shared/language";
import { path, post } from "../data/api";
import { allows, followRotation, useMe } from "../data/session";
import { rescuedToken } from "../data/tries";
import { useSignal } from "../data/useSignal";
import { begin, tell } from "../parts/Dialog";
import { AmountField, TextField } from "../parts/fields";
import { Id } from "../parts/values";
import { amountOf } from "../words/amounts";
import { Mistake } from "../words/problems";
import { scopes } from "../words/states";

function Expiry({ otherwise }: { otherwise?: string }) {
  const lengths = [1, 7, 30, 90, 365].map((days) => ({
    value: `${days}d`,
    label: lengthOf(1440 * days),
  }));
  return (
    <Form.Item name="expires" label={t("有效期", "The token lasts")}>
      <Select options={otherwise ? [{ value: "", label: otherwise }, ...lengths] : lengths} />
    </Form.Item>
  );
}

type Values = Record<"name" | "scope" | "ceiling" | "dailyCeiling" | "expires", string>;

function Fields() {
  const me = useMe();
  const scope = Form.useWatch("scope");
  const offered = Object.entries(scopes()).filter(
    ([value]) => !allows(value, "credit") || !(me.ceiling || me.dailyCeiling),
  );
  const none = t("不限", "No limit");
  const isPlatform = allows(scope, "debit") && !allows(scope, "administer");
  const usual = allows(scope, "debit") ? none : t("默认上限", "The usual for support");
  return (
    <>
      <TextField name="name" label={t("名称", "Name")} extra={nameRule()} most={64} />
      <Form.Item name="scope">
        <Radio.Group
          vertical
          aria-label={t("权限", "Scope")}
          options={offered.map(([value, words]) => ({ value, label: words.join(t("：", ": ")) }))}
        />
      </Form.Item>
      {allows(scope, "credit") && (
        <div className="fields">
          <AmountField
            name="ceiling"
            label={t("单笔上限", "The most in one transfer")}
            empty={isPlatform ? undefined : usual}
          />
          <AmountField
            name="dailyCeiling"
            label={t("24 小时上限", "The most in 24 hours")}
            empty={usual}
          />
        </div>
      )}
      <Expiry otherwise={t("直到被移除", "Until they are removed")} />
    </>
  );
}

const nameRule = () =>
  t("英文字母、数字或 @ . _ -，如 li.mei", "Latin letters, digits or @ . _ -, such as li.mei");

export function add(): void {
  begin<Values>({
    title: t("添加操作员", "Add an operator"),
    confirm: t("添加", "Add"),
    done: t(
      "已添加。令牌只显示这一次，请现在复制",
      "Added. Copy the token now, as it is never shown again",
    ),
    initial: { scope: "read", expires: "" },
    fields: <Fields />,
    run: async ({ name, scope, ceiling, dailyCeiling, expires, reason }) => {
      if (!/^[A-Za-z0-9][\w@.-]*$/.test(name.trim()))
        throw new Mistake(t("名称只能用", "A name is made of ") + nameRule());
      const limits = {
        ceiling: amountOf(ceiling)?.toString(),
        dailyCeiling: amountOf(dailyCeiling)?.toString(),
      };
      const body = { reason, scope, ...limits, expires: expires || undefined };
      const { token } = await post(AddOperatorResponseSchema, path`operators/${name.trim()}`, body);
      return { shown: <Id of={token} /> };
    },
  });
}

export function rotate({ name, state, expiresAtMs }: Operator, isSelf: boolean): void {
  const overlaps = [
    { value: "0s", label: t("立即失效", "Stops at once") },
    { value: "1h", label: t("再保留 1 小时", "Works for another hour") },
    { value: "1d", label: t("再保留 1 天", "Works for another day") },
  ];
  const hasExpired = state === "expired";
  begin<Record<"overlap" | "expires", string>>({
    title: t(`更换 ${name} 的令牌`, `Rotate the token of ${name}`),
    intro: t(
      "名称、权限和转账单号都不变。",
      "They keep their name, their scope and their transfers' keys.",
    ),
    confirm: t("更换", "Rotate"),
    done: t(
      "已更换。新令牌只显示这一次，请现在复制",
      "Rotated. Copy the new token now, as it is never shown again",
    ),
    initial: { overlap: "0s", expires: hasExpired ? "90d" : "" },
    fields: (
      <>
        <Form.Item name="overlap" label={t("旧令牌", "The old token")}>
          <Radio.Group vertical aria-label={t("旧令牌", "The old token")} options={overlaps} />
        </Form.Item>
        {expiresAtMs && (
          <Expiry
            otherwise={hasExpired ? undefined : t("与旧令牌相同", "As long as the old one")}
          />
        )}
      </>
    ),
    run: async ({ overlap, expires, reason }) => {
      const body = { reason, overlap, expires: expires || undefined };
      const send = () =>
        post(RotateTokenResponseSchema, path`operators/${name}/rotate-token`, body);
      const { token, warningCodes } = await (isSelf ? followRotation(send) : send());
      return { shown: <Id of={token} />, warningCodes };
    },
  });
}

export function useRescuedToken(): void {
  const token = useSignal(rescuedToken);
  useEffect(() => {
    if (!token) return;
    rescuedToken.value = "";
    tell(t("更换你的令牌", "Rotate your token"), {
      done: t(
        "此前已经成功。新令牌只显示这一次，请现在复制",
        "It had gone through. Copy the new token now, as it is never shown again",
      ),
      shown: <Id of={token} />,
    });
  }, [token]);
}

export function remove({ name }: Operator, everyone: Operator[], ownName: string): void {
  const made = everyone.filter(
    (one) => allows(one.scope, "administer") && one.seenBy.includes(name),
  );
  const options = made.map((one) => ({
    value: one.name,
    label: one.name + (one.name === ownName ? t("（你自己）", " (you)") : ""),
  }));
  const label = t(
    "这些管理员的令牌出自对方之手，会一并失效。勾选要保留的",
    "They made these administrators' tokens, which stop too. Tick any that should stay",
  );
  begin<{ keep: string[] }>({
    title: t(`移除 ${name}`, `Remove ${name}`),
    intro:
      name === ownName
        ? t("这是你自己，你会立即退出。", "This is you. You will be signed out at once.")
        : t(
            "对方的令牌，以及对方生成的密码链接，会立即失效。",
            "Their tokens stop working at once, and so do the password links that they made.",
          ),
    confirm: t("移除", "Remove"),
    done: t("已移除", "Removed"),
    danger: true,
    initial: { keep: made.some((one) => one.name === ownName) ? [ownName] : [] },
    fields: made.length > 0 && (
      <Form.Item name="keep" label={label}>
        <Checkbox.Group aria-label={label} options={options} />
      </Form.Item>
    ),
    run: async ({ keep, reason }) => {
      const body = { reason, keep: keep?.length ? keep : undefined };
      const answer = await post(RemoveOperatorResponseSchema, path`operators/${name}/remove`, body);
      const others = answer.alsoRemoved.join(t("、", ", "));
      const done = others ? t(`已移除，连同 ${others}`, `Removed, with ${others}`) : undefined;
      return { ...answer, done };
    },
  });
}
