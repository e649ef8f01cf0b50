import { Alert, Button } from "antd";
import { t } from "../../shared/language";
import { isRefusal } from "../data/api";
import { queries } from "../data/session";
import { useNow } from "../data/useSignal";
import { failureText } from "../words/problems";
import { timeOf } from "../words/time";

const PATIENCE_MS = 6000;

/** Says so if anything on the screen could not be read again, or is taking too long to be. */
export function Staleness() {
  const nowMs = useNow();
  const behind = queries
    .getQueryCache()
    .findAll({ type: "active" })
    .filter(({ meta, state }) => {
      const everyMs = Number(meta?.everyMs);
      if (!everyMs || !state.dataUpdatedAt) return false;
      if (state.error) return !isRefusal(state.error);
      return (
        state.fetchStatus === "fetching" && nowMs - state.dataUpdatedAt > everyMs + PATIENCE_MS
      );
    })
    .map((query) => query.state);
  if (!behind.length) return null;
  const since = timeOf(Math.min(...behind.map((state) => state.dataUpdatedAt)));
  const error = behind.find((state) => state.error)?.error;
  const why = error ? failureText(error) : t("正在等待服务器", "Waiting for the server");
  return (
    <Alert
      className="stale"
      type="error"
      showIcon
      title={t(
        `数据已过时：停留在 ${since}。${why}`,
        `This screen is out of date: it is as of ${since}. ${why}`,
      )}
      action={
        <Button size="small" onClick={() => queries.refetchQueries({ type: "active" })}>
          {t("重试", "Try again")}
        </Button>
      }
    />
  );
}
