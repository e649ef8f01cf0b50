import { RoomListSchema } from "../../gen/jiule/v1/play_pb";
import { noteRoom } from "./config";
import { readPublic } from "./session";

export async function listRooms() {
  const list = await readPublic(RoomListSchema, "/v1/rooms");
  for (const { room } of list.rooms) if (room) noteRoom(room);
  return list;
}
