import { create } from "@bufbuild/protobuf";
import { Problem } from "../../client/http";
import { RoomListSchema, TableListSchema } from "../../gen/jiule/v1/play_pb";
import { noteRoom } from "./config";
import { readPublic } from "./session";

export async function listRooms() {
  try {
    const list = await readPublic(RoomListSchema, "/v1/rooms");
    for (const { room } of list.rooms) if (room) noteRoom(room);
    return list;
  } catch (error) {
    if (!(error instanceof Problem && error.status === 404)) throw error;
  }
  // During an upgrade, a gateway of release 0.1.0 may answer. It lists only tables.
  const { tables } = await readPublic(TableListSchema, "/v1/tables");
  const rooms = tables
    .filter((state) => !state.retired)
    .map(({ room, tableId, phase, paused, delayed, banker, playerCount }) => ({
      room,
      playerCount,
      tableCount: 1,
      table: { tableId, phase, paused, delayed, banker },
    }));
  return create(RoomListSchema, { rooms });
}
