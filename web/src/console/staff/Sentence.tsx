/** An operator's action as a sentence, with names and links. */

import type { JsonObject } from "@bufbuild/protobuf";
import { Link } from "react-router";
import type { OperatorAction } from "../../gen/jiule/v1/operator_pb";
import { t } from "../../shared/language";
import { withQuery } from "../data/api";
import { isHouse, isPlayer } from "../data/players";
import { PlayerLink, RoomLink, TableLink } from "../parts/links";
import { type Deed, deedOf, particulars } from "../words/deeds";
import { CLOCK, clockName } from "../words/states";

export function Sentence({ action }: { action: OperatorAction }) {
  const detail: JsonObject = JSON.parse(action.detail || "{}");
  const deed = deedOf(action.action, detail, action.subject);
  const { outcome } = action;
  const lead = outcome === "waiting" ? t("申请", "asked to ") : t("尝试", "tried to ");
  const [before, after] = (outcome === "done" ? deed.did : lead + deed.toDo).split("{}");
  const who =
    action.operator === CLOCK
      ? clockName()
      : action.operator || t("身份不明的人", "Somebody unknown");
  const more = particulars(detail).join(t("；", "; "));
  return (
    <>
      <b>{who}</b> {before}
      {after !== undefined && <Subject kind={deed.about} id={action.subject} />}
      {after}
      {more && <bdi>{t(`（${more}）`, ` (${more})`)}</bdi>}
    </>
  );
}

function Subject({ kind, id }: { kind: Deed["about"]; id: string }) {
  if (kind === "player") {
    return isPlayer(id) || isHouse(id) ? (
      <PlayerLink id={id} />
    ) : (
      <bdi>{t("某个玩家", "a player")}</bdi>
    );
  }
  if (!id) return kind === "room" ? t("所有房间", "every room") : t("所有人", "everybody");
  if (kind === "operator") return <Link to={withQuery("/actions", { operator: id })}>{id}</Link>;
  return kind === "room" ? <RoomLink id={id} /> : <TableLink id={id} />;
}

/** The server gives two reasons itself, in English. */
export function Reason({ action: { action, operator, reason } }: { action: OperatorAction }) {
  if (operator === CLOCK) return t("封禁到期", reason);
  return action === "add-note" && reason === "a note" ? null : <bdi>{reason}</bdi>;
}
