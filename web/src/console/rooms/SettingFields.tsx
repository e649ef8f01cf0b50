/** A room's settings as a form's fields, and back. */

import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import { Checkbox, Form, Input, Select } from "antd";
import { exact, t } from "../../shared/language";
import { AmountField, rule, TextField } from "../parts/fields";
import { amountOf } from "../words/amounts";
import { type Setting, settingOf, settings } from "../words/settings";

export type Typed = Record<string, string | boolean>;

const chipsIn = (text: string) =>
  text
    .split(/[\s/、;；]+/)
    .filter(Boolean)
    .map((one) => Number(amountOf(one.replace(/[,，]$/, ""))));

const secondsIn = (text: string) =>
  Number(/^\d+(\.\d+)?$/.exec(text.normalize("NFKC").trim())?.[0]);

function shown(kind: Setting["kind"], value: JsonValue = null): string | boolean {
  if (typeof value === "boolean") return value;
  if (Array.isArray(value)) return value.join(" ");
  return kind === "coins" && value !== null ? exact(value as number) : `${value ?? ""}`;
}

function meant(kind: Setting["kind"], typed: string | boolean): JsonValue {
  if (typeof typed === "boolean") return typed;
  if (!typed.trim()) return null;
  if (kind === "text") return typed.trim();
  if (kind === "chips") return chipsIn(typed);
  return kind === "seconds" ? secondsIn(typed) : Number(amountOf(typed));
}

export const typedFrom = (values: JsonObject): Typed =>
  Object.fromEntries(
    Object.entries(settings()).map(([key, { kind }]) => [key, shown(kind, values[key])]),
  );

/** Only what differs from `before`, so that the other keys still follow the settings file. */
export function changesIn(typed: Typed, before: JsonObject): JsonObject {
  const all = Object.entries(settings()).map(
    ([key, { kind }]) => [key, meant(kind, typed[key])] as const,
  );
  const differs = (key: string, value: JsonValue) => `${value ?? ""}` !== `${before[key] ?? ""}`;
  return Object.fromEntries(all.filter(([key, value]) => differs(key, value)));
}

export function SettingFields() {
  return (
    <div className="fields">
      {Object.keys(settings()).map((key) => (
        <SettingField key={key} name={key} />
      ))}
    </div>
  );
}

function SettingField({ name }: { name: string }) {
  const { kind, label, hint, empty } = settingOf(name);
  const common = { name, label };
  if (kind === "text") return <TextField {...common} most={40} optional />;
  if (kind === "coins" || kind === "count")
    return <AmountField {...common} least={0n} empty={empty} />;
  if (kind === "flag") {
    return (
      <Form.Item name={name} valuePropName="checked">
        <Checkbox>{label}</Checkbox>
      </Form.Item>
    );
  }
  if (kind === "ace") {
    return (
      <Form.Item {...common}>
        <Select options={[{ value: "1" }, { value: "6" }]} />
      </Form.Item>
    );
  }
  const numbersIn = (text: string) => (kind === "chips" ? chipsIn(text) : [secondsIn(text)]);
  return (
    <Form.Item
      {...common}
      rules={[rule((text: string) => numbersIn(text).some(Number.isNaN) && hint)]}
    >
      <Input autoComplete="off" placeholder={empty} suffix={kind === "seconds" && t("秒", "s")} />
    </Form.Item>
  );
}
