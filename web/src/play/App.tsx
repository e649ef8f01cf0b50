import { useEffect } from "preact/hooks";
import { t } from "../shared/language";
import { route } from "../shared/route";
import { Lobby } from "./Lobby";
import { SignIn } from "./panels/Account";
import { Fairness } from "./panels/Fairness";
import { brandName, outdated } from "./state/config";
import { client, needsSignIn, status } from "./state/link";
import { panel, show, toast } from "./state/screen";
import { tableId } from "./state/table";
import { alarm } from "./state/witness";
import { goTo } from "./table/leaving";
import { Table } from "./table/Table";

export function App() {
  const wanted = route.value[0] === "table" ? (route.value[1] ?? "") : "";
  // The address is only a wish: leaving a table may need asking first.
  useEffect(() => {
    if (client.value) void goTo(wanted);
  }, [wanted, client.value]);
  useEffect(() => {
    if (outdated.value && !tableId.value) location.reload();
  }, [outdated.value, tableId.value]);

  if (needsSignIn.value) {
    return (
      <main class="gate">
        <h1>{brandName()}</h1>
        <SignIn />
      </main>
    );
  }
  return (
    <>
      {tableId.value ? <Table /> : <Lobby />}
      <Banners />
      {panel.value}
    </>
  );
}

function Banners() {
  const failed = alarm.value;
  const trouble = {
    offline: t(
      "连接已断开，正在重连… 已下的注仍然有效",
      "Connection lost. Reconnecting… Your bets stand",
    ),
    crowded: t("打开的页面太多，请关闭一些", "You have too many tabs open. Close some"),
    suspended: t("账号已被停用，请联系客服", "Your account is suspended. Please contact support"),
  }[status.value as string];
  return (
    <aside class="banners">
      {failed && (
        <button
          type="button"
          class="alarm"
          onClick={() => {
            alarm.value = undefined;
            show(<Fairness tableId={failed.tableId} round={failed.round} />);
          }}
        >
          <span role="alert">
            {t(
              `警告：第 ${failed.round} 局未通过公平性验证。点击查看`,
              `Warning: round ${failed.round} failed its fairness check. See why`,
            )}
          </span>
        </button>
      )}
      <div role="status">
        {trouble && <p class="trouble">{trouble}</p>}
        {toast.value && <p class="toast">{toast.value}</p>}
      </div>
    </aside>
  );
}
