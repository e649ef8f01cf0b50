/**
 * Every action goes through this one dialog. A task is made when its button is pressed, and never
 * changes after that, so nothing that a colleague does can turn it into another action.
 */

import { signal } from "@preact/signals-core";
import { Alert, App, Button, Form, Modal } from "antd";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useLocation } from "react-router";
import { t } from "../../shared/language";
import { isRefusal } from "../data/api";
import { queries } from "../data/session";
import { useSignal } from "../data/useSignal";
import { failureText, Mistake, problemText, warningTexts } from "../words/problems";
import { TextField } from "./fields";

export interface Outcome {
  /** It was already so. */
  repeated?: boolean;
  warningCodes?: string;
  /** Stays in the dialog until that is closed. */
  shown?: ReactNode;
  /** Instead of the task's own words. `false` if something else tells the operator. */
  done?: string | false;
  /** Nothing was done, because the review no longer holds. This one takes its place. */
  review?: ReactNode;
}

export interface Task<Values> {
  title: string;
  confirm: string;
  done: string;
  danger?: boolean;
  wide?: boolean;
  needsNoReason?: boolean;
  intro?: ReactNode;
  fields?: ReactNode;
  initial?: Partial<Values>;
  /** What to show between the form and the action. */
  review?: (values: Values) => Promise<ReactNode>;
  run: (values: Values & { reason: string }) => Promise<Outcome>;
}

type AnyTask = Task<Record<string, unknown>>;

const current = signal<{ task: AnyTask; number: number } | undefined>(undefined);
let opened = 0;

export function begin<Values = object>(task: Task<Values>): void {
  current.value = { task: task as unknown as AnyTask, number: ++opened };
}

export function Dialog() {
  const open = useSignal(current);
  const { pathname } = useLocation();
  useEffect(() => () => close(), [pathname]);
  return open && <Steps key={open.number} task={open.task} />;
}

function close(): void {
  current.value = undefined;
}

/** When a dialog goes, the keyboard returns to what opened it. */
export function useFocusBack(): void {
  const opener = useRef(document.activeElement as HTMLElement | null);
  useEffect(
    () => () =>
      (opener.current?.offsetParent ? opener.current : document.querySelector("h1"))?.focus(),
    [],
  );
}

function Steps({ task }: { task: AnyTask }) {
  const { message } = App.useApp();
  const [review, setReview] = useState<ReactNode>();
  const [outcome, setOutcome] = useState<Outcome>();
  const [failure, setFailure] = useState("");
  const [working, setWorking] = useState(false);
  // State would come too late to stop a second press in the same frame.
  const busy = useRef(false);
  // What is confirmed is what was reviewed, even if more was typed while that loaded.
  const sent = useRef<Parameters<AnyTask["run"]>[0]>(undefined);
  const body = useRef<HTMLDivElement>(null);
  const isOpen = () => current.peek()?.task === task;
  const reviewing = !!task.review && !review;

  useFocusBack();
  useEffect(() => {
    const step = body.current?.querySelector<HTMLElement>(".step:not([hidden])");
    const field = step?.querySelector<HTMLElement>("input[type=text], textarea");
    const timer = setTimeout(() => (field ?? step)?.focus());
    return () => clearTimeout(timer);
  }, [review, outcome]);

  async function act(values: Parameters<AnyTask["run"]>[0]) {
    const came = await task.run(values);
    if (came.review && isOpen()) return setReview(came.review);
    if (came.review) throw new Mistake(problemText("stale"));
    const unchanged = t("已经是这样了，没有改动", "It was already so, and nothing changed");
    const done = came.done ?? (came.repeated ? unchanged : task.done);
    if (isOpen() && (came.shown || came.warningCodes)) return setOutcome({ ...came, done });
    if (done) message.success(done, 5);
    if (isOpen()) close();
  }

  async function submit(values: Parameters<AnyTask["run"]>[0]) {
    if (busy.current) return;
    busy.current = true;
    setWorking(true);
    setFailure("");
    if (!review) sent.current = values;
    try {
      if (reviewing) setReview(await task.review?.(values));
      else await act(sent.current ?? values).finally(() => void queries.invalidateQueries());
    } catch (error) {
      const isKnown = reviewing || isRefusal(error) || error instanceof Mistake;
      const doubt = t(
        "。不确定是否已执行，可以放心重试",
        ". It may or may not have been done, and trying again is safe",
      );
      const words = failureText(error) + (isKnown ? "" : doubt);
      if (isOpen()) setFailure(words);
      else message.error(`${task.title}: ${words}`, 15);
    } finally {
      busy.current = false;
      setWorking(false);
    }
  }

  const back = () => {
    setReview(undefined);
    setFailure("");
  };
  return (
    <Modal
      open
      title={task.title}
      width={task.wide ? 760 : 520}
      style={{ top: 48 }}
      footer={null}
      closable={false}
      mask={{ closable: false }}
      scrollLock={false}
      keyboard={!working}
      onCancel={close}
    >
      <div ref={body}>
        {outcome ? (
          <Result outcome={outcome} />
        ) : (
          <Form
            name="task"
            layout="vertical"
            requiredMark={false}
            initialValues={task.initial}
            onFinish={submit}
            scrollToFirstError={{ focus: true }}
          >
            <div className="step" hidden={!!review} tabIndex={-1}>
              {task.intro && <p>{task.intro}</p>}
              {task.fields}
              {!task.needsNoReason && (
                <TextField
                  name="reason"
                  label={t("原因（记入操作日志）", "Reason, for the log")}
                  most={500}
                />
              )}
            </div>
            {review && (
              <div className="step stack" tabIndex={-1}>
                {review}
              </div>
            )}
            {failure && <Alert type="error" showIcon title={failure} />}
            <div className="row buttons">
              <Button disabled={working} onClick={close}>
                {t("取消", "Cancel")}
              </Button>
              {review && (
                <Button disabled={working} onClick={back}>
                  {t("返回修改", "Back")}
                </Button>
              )}
              <Submit key={`${reviewing}`} task={task} reviewing={reviewing} working={working} />
            </div>
          </Form>
        )}
      </div>
    </Modal>
  );
}

function Submit({
  task,
  reviewing,
  working,
}: {
  task: AnyTask;
  reviewing: boolean;
  working: boolean;
}) {
  return (
    <Button
      type="primary"
      htmlType="submit"
      danger={task.danger && !reviewing}
      loading={working}
      // The second half of a double click must not confirm what the first has only just shown.
      onClick={(event) => event.detail > 1 && event.preventDefault()}
    >
      {reviewing ? t("下一步", "Next") : task.confirm}
    </Button>
  );
}

export function Warnings({ codes }: { codes?: string }) {
  return warningTexts(codes).map((words) => (
    <Alert key={words} type="warning" showIcon title={words} />
  ));
}

function Result({ outcome }: { outcome: Outcome }) {
  return (
    <div className="step stack" tabIndex={-1}>
      {outcome.done && <Alert type="success" showIcon title={outcome.done} />}
      <Warnings codes={outcome.warningCodes} />
      {outcome.shown}
      <div className="row buttons">
        <Button type="primary" onClick={(event) => event.detail < 2 && close()}>
          {t("关闭", "Close")}
        </Button>
      </div>
    </div>
  );
}
