import { useEffect, useLayoutEffect } from "preact/hooks";
import { Banners } from "./Banners";
import { Lobby } from "./Lobby";
import { NewPassword } from "./panels/NewPassword";
import { Ending, SignIn } from "./panels/SignIn";
import { passwordLink } from "./state/address";
import { brandName, outdated } from "./state/config";
import { needsSignIn, own, started } from "./state/link";
import { panel } from "./state/screen";
import { startNavigation } from "./table/leaving";
import { Table } from "./table/Table";

export function App() {
  const tableId = own.tableId.value;
  useLayoutEffect(() => {
    if (started.value) startNavigation();
  }, [started.value]);
  useEffect(() => {
    if (outdated.value && !tableId) location.reload();
  }, [outdated.value, tableId]);

  if (passwordLink) {
    return (
      <main class="gate">
        <h1>{brandName()}</h1>
        <NewPassword secret={passwordLink} />
      </main>
    );
  }
  if (needsSignIn.value) {
    return (
      <main class="gate">
        <h1>{brandName()}</h1>
        <Ending />
        <SignIn />
      </main>
    );
  }
  return (
    <>
      {tableId ? <Table /> : <Lobby />}
      <Banners />
      {panel.value}
    </>
  );
}
