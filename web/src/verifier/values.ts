/** Reads JSON as people really save it: one value, an array, JSON Lines or values run together. */

import { t } from "../shared/language";

export interface Read {
  line: number;
  /** Missing if the text there is not JSON. */
  value?: unknown;
  error?: string;
}

const TOKEN = /"(?:[^"\\\n]|\\.)*"|[[\]{}\n]/g;

/** Stops at the first text that is not JSON, and gives that as its last item. */
export function valuesIn(text: string): Read[] {
  const values: Read[] = [];
  let [depth, start, line, firstLine] = [0, 0, 1, 1];
  const take = (end: number): boolean => {
    // `trim` also drops the byte order marks of files that were joined end to end.
    const piece = text.slice(start, end).trim();
    start = end;
    try {
      for (const value of piece ? [JSON.parse(piece)].flat() : []) {
        values.push({ line: firstLine, value });
      }
      return true;
    } catch {
      const error = t("不是 JSON，或者不完整", "it is not JSON, or it is cut short");
      values.push({ line: firstLine, error });
      return false;
    }
  };
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if ("[{".includes(token)) depth++;
    else if ("]}".includes(token)) depth--;
    if (depth <= 0 && !take(index + token.length)) return values;
    if (token === "\n") line++;
    if (depth <= 0) firstLine = line;
  }
  take(text.length);
  return values;
}
