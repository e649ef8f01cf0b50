/** Every table that has rounds to look at, with those that no longer play. */

import { type KnownTable, ListTablesResponseSchema } from "../../gen/jiule/v1/rooms_pb";
import { t } from "../../shared/language";
import { tableName } from "../../shared/words";
import { formerStates } from "../words/states";
import { useRead } from "./api";
import { useNames } from "./rooms";
import { useMe } from "./session";

export function useFormerTables(): KnownTable[] {
  const options = { seconds: 0, enabled: useMe().may("look"), quiet: true };
  const { data } = useRead(ListTablesResponseSchema, "tables", {}, options);
  return data?.tables.filter((one) => one.state !== "open") ?? [];
}

/** A former table may have had the name of a present one, so its id is shown too. */
export function useTableChoices() {
  const { tableChoices } = useNames();
  const former = useFormerTables().map(({ tableId, roomName, state }) => {
    const [name, why] = [tableName({ room: { name: roomName }, tableId }), formerStates()[state]];
    return {
      value: tableId,
      label: t(`${name}（${tableId}，${why}）`, `${name} (${tableId}, ${why.toLowerCase()})`),
    };
  });
  const present = tableChoices().filter(({ value }) => !former.some((one) => one.value === value));
  return [...present, ...former];
}
