import { Button, Form, Radio, Select } from "antd";
import { Link } from "react-router";
import { DoneSchema } from "../../gen/jiule/v1/operator_pb";
import {
  AddOperatorResponseSchema,
  ListOperatorsResponseSchema,
  type Operator,
} from "../../gen/jiule/v1/staff_pb";
import { lengthOf, t } from "../../shared/language";
import { path, post, serverNowMs, useRead, withQuery } from "../data/api";
import { useMe } from "../data/session";
import { begin } from "../parts/Dialog";
import { AmountField, TextField } from "../parts/fields";
import { columnsOf, Grid } from "../parts/Grid";
import { Loaded } from "../parts/Loaded";
import { Screen, Section } from "../parts/Screen";
import { Id, Mark, When } from "../parts/values";
import { amountOf } from "../words/amounts";
import { Mistake } from "../words/problems";
import { scopeName, scopes } from "../words/states";

/** An open console uses its token every few seconds. */
const SIGNED_IN_MS = 120_000;

type Values = Record<"name" | "scope" | "ceiling" | "dailyCeiling" | "expires", string>;

function Fields() {
  const me = useMe();
  const scope = Form.useWatch("scope");
  const offered = Object.entries(scopes()).filter(
    ([value]) => value === "read" || !(me.ceiling || me.dailyCeiling),
  );
  const lengths = [1, 7, 30, 90, 365].map((days) => ({
    value: `${days}d`,
    label: lengthOf(1440 * days),
  }));
  const none = t("不限", "No limit");
  const noCeiling = { transfers: undefined, support: t("默认上限", "The usual for support") }[
    scope as string
  ];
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
      {scope !== "read" && (
        <div className="fields">
          <AmountField
            name="ceiling"
            label={t("单笔上限", "The most in one transfer")}
            empty={scope === "all" ? none : noCeiling}
          />
          <AmountField
            name="dailyCeiling"
            label={t("24 小时上限", "The most in 24 hours")}
            empty={noCeiling ?? none}
          />
        </div>
      )}
      <Form.Item name="expires" label={t("有效期", "The token lasts")}>
        <Select
          options={[{ value: "", label: t("直到被移除", "Until they are removed") }, ...lengths]}
        />
      </Form.Item>
    </>
  );
}

const nameRule = () =>
  t("英文字母、数字或 @ . _ -，如 li.mei", "Latin letters, digits or @ . _ -, such as li.mei");

function add(): void {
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

function remove({ name }: Operator, isSelf: boolean): void {
  begin({
    title: t(`移除 ${name}`, `Remove ${name}`),
    intro: isSelf
      ? t("这是你自己，你会立即退出。", "This is you. You will be signed out at once.")
      : t("对方的令牌会立即失效。", "Their tokens stop working at once."),
    confirm: t("移除", "Remove"),
    done: t("已移除", "Removed"),
    danger: true,
    run: ({ reason }) => post(DoneSchema, path`operators/${name}/remove`, { reason }),
  });
}

export function Staff() {
  const me = useMe();
  const mayChange = me.may("administer");
  const reading = useRead(ListOperatorsResponseSchema, "operators");
  const isHere = (one: Operator) =>
    one.state === "active" &&
    (one.name === me.name || serverNowMs() - Number(one.lastUsedAtMs ?? 0) < SIGNED_IN_MS);
  const sources: Record<string, string> = {
    file: t("配置文件", "The settings file"),
    sign_in: t("公司账号", "Company sign-in"),
  };
  const { text, amount } = columnsOf<Operator>();
  const title = t("有访问权限的人", "Who has access");
  const actions = mayChange && (
    <Button type="primary" onClick={add}>
      {t("添加操作员", "Add an operator")}
    </Button>
  );
  return (
    <Screen title={t("操作员", "Staff")} actions={actions}>
      <Section title={title}>
        <Loaded reading={reading}>
          {({ operators }) => (
            <Grid
              label={title}
              pageSize={50}
              rows={[...operators].sort((a, b) => Number(isHere(b)) - Number(isHere(a)))}
              keyOf={(one) => one.name}
              columns={[
                text(t("名称", "Name"), (one) => (
                  <>
                    <Link to={withQuery("/actions", { operator: one.name })}>{one.name}</Link>
                    {isHere(one) && <Mark tone="good">{t("在线", "Signed in")}</Mark>}
                    {one.state === "expired" && <Mark>{t("已过期", "Expired")}</Mark>}
                  </>
                )),
                text(t("权限", "Scope"), (one) => scopeName(one.scope)),
                amount(t("单笔上限", "Ceiling"), (one) => one.ceiling),
                amount(t("24 小时上限", "In 24 hours"), (one) => one.dailyCeiling),
                text(t("最近使用", "Last seen"), (one) => <When at={one.lastUsedAtMs} />),
                text(t("到期时间", "Expires"), (one) => <When at={one.expiresAtMs} />),
                text(
                  t("来源", "From"),
                  (one) =>
                    sources[one.source] ?? t(`${one.addedBy} 添加`, `Added by ${one.addedBy}`),
                ),
                mayChange &&
                  text(
                    t("操作", "Actions"),
                    (one) =>
                      one.source !== "file" && (
                        <Button
                          size="small"
                          danger
                          onClick={() => remove(one, one.name === me.name)}
                        >
                          {t("移除", "Remove")}
                        </Button>
                      ),
                  ),
              ]}
            />
          )}
        </Loaded>
        <p className="quiet">
          {t(
            "在线指两分钟内使用过令牌。",
            "Signed in means that their token was used in the last two minutes.",
          )}
        </p>
      </Section>
    </Screen>
  );
}
