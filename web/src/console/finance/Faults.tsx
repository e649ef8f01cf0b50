/** What the audit has found wrong, and who examined it. */

import { Button } from "antd";
import {
  ExamineFaultResponseSchema,
  type Fault,
  ListFaultsResponseSchema,
} from "../../gen/jiule/v1/books_pb";
import { t } from "../../shared/language";
import { post, useRead } from "../data/api";
import { useFilters } from "../data/filters";
import { useMe } from "../data/session";
import { begin } from "../parts/Dialog";
import { ChoiceFilter, choicesOf } from "../parts/filters";
import { columnsOf, Grid, Pager } from "../parts/Grid";
import { Loaded } from "../parts/Loaded";
import { Screen, Section } from "../parts/Screen";
import { Mark, When } from "../parts/values";

const states = (): Record<string, string> => ({
  any: t("全部", "All"),
  open: t("待核查", "Open"),
  examined: t("已核查", "Examined"),
  gone: t("已消失或已变化", "Gone or changed"),
});

export function Faults() {
  const [{ state, page }] = useFilters();
  const asked = { state, before: page, limit: 50 };
  const reading = useRead(ListFaultsResponseSchema, "faults", asked, { seconds: 10 });
  const { text, prose } = columnsOf<Fault>();
  const title = t("审计发现的问题", "What the audit has found");
  const filter = (
    <ChoiceFilter
      name="state"
      label={t("状态", "State")}
      usual="any"
      choices={choicesOf(states())}
    />
  );
  return (
    <Screen title={t("审计", "Audit")}>
      <Section title={title} actions={filter}>
        <Loaded reading={reading}>
          {({ faults, next }) => (
            <>
              <Grid
                label={title}
                rows={faults}
                keyOf={(one) => one.id}
                empty={t("没有记录", "None is recorded")}
                columns={[
                  text(t("发现时间", "Found at"), (one) => <When at={one.foundAtMs} />),
                  prose(t("问题", "Fault"), (one) => <Lines of={one} />),
                  text(t("状态", "State"), (one) => <Standing fault={one} />),
                  prose(t("核查结论", "Finding"), (one) => <bdi>{one.reason}</bdi>),
                ]}
              />
              <Pager next={next} />
            </>
          )}
        </Loaded>
      </Section>
    </Screen>
  );
}

const Lines = ({ of }: { of: Fault }) => (
  <span lang="en" style={{ whiteSpace: "pre-line" }}>
    {of.words}
  </span>
);

function examine(fault: Fault): void {
  begin({
    title: t("标记为已核查", "Record it as examined"),
    confirm: t("标记", "Record it"),
    done: t("已标记为已核查", "It is recorded as examined"),
    danger: true,
    intro: (
      <>
        <Lines of={fault} />
        <br />
        <br />
        {t(
          "审计将不再报告这个问题，归档可以继续。这不会转移任何金币，记录会永久保留。",
          "The audit will stop reporting it, and archiving can go on. No coins move, and the record stays for good.",
        )}
      </>
    ),
    run: ({ reason }) => post(ExamineFaultResponseSchema, `faults/${fault.id}/examine`, { reason }),
  });
}

function Standing({ fault }: { fault: Fault }) {
  const me = useMe();
  const isOpen = fault.state === "open";
  return (
    <div className="row">
      <Mark tone={isOpen ? "bad" : "plain"}>{states()[fault.state]}</Mark>
      {fault.examinedBy}
      {fault.examinedBy && <When at={fault.examinedAtMs} />}
      {isOpen && me.may("administer") && (
        <Button size="small" onClick={() => examine(fault)}>
          {t("标记为已核查", "Record it as examined")}
        </Button>
      )}
    </div>
  );
}
