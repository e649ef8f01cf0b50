/** The console's building blocks. */

import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type Player, PlayerKind } from "../gen/jiule/v1/game_pb";
import { coins, exact, signed, t, tone } from "../shared/language";
import { type Page, usePages } from "../shared/useLoaded";
import { actions, download } from "./api";

export type Columns<Row> = Record<string, (row: Row) => ComponentChildren>;

export function Failure({ error }: { error?: Error }) {
  return error ? (
    <p class="failure" role="alert">
      {error.message}
    </p>
  ) : null;
}

export function Grid<Row>({ rows, columns }: { rows?: Row[]; columns: Columns<Row> }) {
  if (!rows?.length) return <p class="quiet">{rows ? t("没有记录", "None") : "…"}</p>;
  const cells = Object.entries(columns);
  return (
    <table>
      <thead>
        <tr>
          {cells.map(([head]) => (
            <th key={head}>{head}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, at) => (
          <tr key={at}>
            {cells.map(([head, cell]) => (
              <td key={head}>{cell(row)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

interface ListProps<Row> {
  title: string;
  load(cursor: string): Promise<Page<Row>>;
  columns: Columns<Row>;
}

export function List<Row>(props: ListProps<Row>) {
  return <Pages key={actions.value} {...props} />;
}

function Pages<Row>({ title, load, columns }: ListProps<Row>) {
  const { items, error, more } = usePages(load);
  return (
    <section>
      <h2>{title}</h2>
      <Failure error={error} />
      <Grid rows={items} columns={columns} />
      {more && (
        <button type="button" onClick={more}>
          {t("更多", "More")}
        </button>
      )}
    </section>
  );
}

interface ActionProps {
  label: string;
  /** `key` stays the same until the action succeeds, so trying again cannot move coins twice. */
  run(fields: Record<string, string>, key: string): Promise<void>;
  children?: ComponentChildren;
}

export function Action({ label, run, children }: ActionProps) {
  const [error, setError] = useState<Error>();
  const [done, setDone] = useState(0);
  const key = useMemo(
    () => `console-${crypto.getRandomValues(new Uint32Array(3)).join("-")}`,
    [done],
  );
  const onSubmit = (event: Event) => {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    run(Object.fromEntries(new FormData(form)) as Record<string, string>, key).then(() => {
      form.reset();
      form.closest("details")?.removeAttribute("open");
      setError(undefined);
      setDone(done + 1);
    }, setError);
  };
  return (
    <details class="action">
      <summary>{label}</summary>
      <form onSubmit={onSubmit}>
        {children}
        <label>
          {t("原因（记入操作日志）", "Reason (it is logged)")}
          <input name="reason" required />
        </label>
        <Failure error={error} />
        <button type="submit">{t("确认", "Confirm")}</button>
      </form>
    </details>
  );
}

export function Export(props: { name: string; query?: Record<string, string | number> }) {
  const [error, setError] = useState<Error>();
  const [busy, setBusy] = useState(false);
  const fetch = (file: string) => {
    setError(undefined);
    setBusy(true);
    download(file, props.query)
      .catch(setError)
      .finally(() => setBusy(false));
  };
  return (
    <>
      {[`${props.name}.csv`, `${props.name}.xlsx`].map((file) => (
        <button key={file} type="button" disabled={busy} onClick={() => fetch(file)}>
          {t("导出", "Export")} {file}
        </button>
      ))}
      <Failure error={error} />
    </>
  );
}

export function Archived({ what, flags }: { what: string; flags: string }) {
  return (
    <section>
      <p>
        {what} {t("请在归档文件中查询：", "Look in the archive's files:")}
      </p>
      <code>jiule search-archive DIR {flags}</code>
    </section>
  );
}

export const toTheMillisecond = (atMs: bigint) =>
  `${new Date(Number(atMs)).toLocaleString("sv")}.${`${atMs}`.slice(-3)}`;

export function Figure({ label, value }: { label: string; value: ComponentChildren }) {
  return (
    <div class="figure">
      <small>{label}</small>
      <b>{value}</b>
    </div>
  );
}

export function Chart({ title, values }: { title: string; values: number[] }) {
  const [low, high] = [Math.min(0, ...values), Math.max(1, ...values)];
  const y = (value: number) => (100 * (high - value)) / (high - low);
  const bars = values.map((value, at) => `M${at + 0.5} ${y(0)}V${y(value)}`).join("");
  return (
    <figure>
      <figcaption>
        {title} <small>{`${coins(low)} … ${coins(high)}`}</small>
      </figcaption>
      <svg
        viewBox={`0 0 ${values.length} 100`}
        preserveAspectRatio="none"
        role="img"
        aria-label={title}
      >
        <path d={bars} />
      </svg>
    </figure>
  );
}

export const amount = (value: bigint) => <span class={tone(value)}>{signed(value, exact)}</span>;

export const roundLink = ({ tableId, round }: { tableId: string; round: bigint }) =>
  round ? <a href={`#/rounds/${tableId}/${round}`}>{`${tableId}/${round}`}</a> : "";

export const idLink = (id: string) => <a href={`#/players/${encodeURIComponent(id)}`}>{id}</a>;

export function playerLink(player?: Player): ComponentChildren {
  if (!player) return "–";
  return (
    <>
      <a href={`#/players/${encodeURIComponent(player.playerId)}`}>
        <bdi>{player.name || player.playerId}</bdi>
      </a>{" "}
      {player.kind !== PlayerKind.PERSON && <span class="tag">{PlayerKind[player.kind]}</span>}
    </>
  );
}
