import { Card, Statistic } from "antd";
import { type ReactNode, useEffect, useRef } from "react";
import { useNavigationType } from "react-router";
import { t } from "../../shared/language";

interface Props {
  title: string;
  /** Beside the title. */
  marks?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Screen({ title, marks, actions, children }: Props) {
  const heading = useRef<HTMLHeadingElement>(null);
  const isNew = useRef(useNavigationType() === "PUSH");
  // The keyboard and screen readers go on from the top of the new screen.
  useEffect(() => {
    if (!isNew.current) return;
    scrollTo(0, 0);
    if (!heading.current?.closest("main")?.contains(document.activeElement))
      heading.current?.focus();
  }, []);
  return (
    <>
      <title>{`${title} · ${t("九乐控制台", "Jiule console")}`}</title>
      <div className="row heading">
        <h1 ref={heading} tabIndex={-1}>
          <bdi>{title}</bdi>
        </h1>
        {marks}
        <div className="row last">{actions}</div>
      </div>
      {children}
    </>
  );
}

export function Section({ title, actions, children }: Omit<Props, "marks">) {
  return (
    <Card size="small">
      <div className="stack">
        <div className="row">
          <h2>{title}</h2>
          <div className="row last">{actions}</div>
        </div>
        {children}
      </div>
    </Card>
  );
}

export function Figures({ of }: { of: (false | undefined | [label: string, value: ReactNode])[] }) {
  return (
    <div className="figures">
      {of
        .filter((one) => !!one)
        .map(([label, value]) => (
          <Card size="small" key={label}>
            <Statistic title={label} formatter={() => value} />
          </Card>
        ))}
    </div>
  );
}
