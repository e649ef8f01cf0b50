import { Tag, Typography } from "antd";
import type { ReactNode } from "react";
import { exact, t } from "../../shared/language";
import type { Tone } from "../words/states";
import { dateAndTime } from "../words/time";

export const withSign = (amount: bigint | number) => (amount > 0 ? "+" : "") + exact(amount);

export function Amount({ of }: { of?: bigint | number }) {
  return <span className="amount">{of === undefined ? "–" : exact(of)}</span>;
}

/** A gain or a loss. */
export function Net({ of }: { of?: bigint | number }) {
  if (of === undefined) return <Amount />;
  return <span className={`amount ${of > 0 ? "gain" : of < 0 ? "loss" : ""}`}>{withSign(of)}</span>;
}

export function When({ at, zone }: { at?: bigint; zone?: string }) {
  return <span className="when">{at ? dateAndTime(at, zone) : "–"}</span>;
}

export function Mark({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) {
  return <Tag className={`mark ${tone}`}>{children}</Tag>;
}

/** An id or a secret, with a button that copies it. */
export function Id({ of }: { of: string }) {
  return (
    <Typography.Text className="id" copyable={{ text: of }}>
      {of}
    </Typography.Text>
  );
}

export function CopyButton({ label, text }: { label: string; text: () => string }) {
  const words = [label, t("已复制", "Copied")];
  const icon = words.map((one) => <span key={one}>{one}</span>);
  return <Typography.Text className="copy" copyable={{ text, icon, tooltips: words }} />;
}
