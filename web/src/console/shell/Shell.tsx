/** What is round every screen: the menu, who is signed in, and what must not be missed. */

import { Alert, Button, Menu, Tag } from "antd";
import { useState } from "react";
import { Link, Navigate, Route, Routes, useLocation } from "react-router";
import { OperatorSchema } from "../../gen/jiule/v1/staff_pb";
import { t } from "../../shared/language";
import { useRead } from "../data/api";
import { Rooms, useCatalog } from "../data/rooms";
import { Me, signOut, useMe } from "../data/session";
import { Downloads } from "../finance/Downloads";
import { OpenAttempts } from "../finance/OpenAttempts";
import { Dialog } from "../parts/Dialog";
import { Loaded } from "../parts/Loaded";
import { Screen } from "../parts/Screen";
import { useRescuedToken } from "../staff/changes";
import { scopeName } from "../words/states";
import { OWN_ZONE } from "../words/time";
import { Fence } from "./Fence";
import { LanguageButton } from "./SignIn";
import { Staleness } from "./Staleness";
import { screenGroups } from "./screens";

export function Shell() {
  const me = useRead(OperatorSchema, "whoami", {}, { seconds: 10, quiet: true });
  if (me.data) {
    return (
      <Me value={me.data}>
        <Frame />
      </Me>
    );
  }
  return (
    <main className="sign-in">
      <Loaded reading={me}>{() => null}</Loaded>
      {me.failure && <Button onClick={() => signOut()}>{t("退出", "Sign out")}</Button>}
    </main>
  );
}

function Frame() {
  const me = useMe();
  const { pathname } = useLocation();
  useRescuedToken();
  const rooms = useCatalog({ quiet: true }).data?.rooms;
  // Only a narrow screen hides the menu.
  const [menuOpenAt, setMenuOpenAt] = useState("");
  const isMenuOpen = menuOpenAt === pathname;
  const groups = screenGroups()
    .map(([name, all]) => ({ name, screens: all.filter((one) => !one.needs || me.may(one.needs)) }))
    .filter((group) => group.screens.length);
  const screens = groups.flatMap((group) => group.screens);
  const here = `/${pathname.split("/")[1]}`;
  const items = groups.map((group) => ({
    type: "group" as const,
    key: group.name,
    label: group.name,
    children: group.screens
      .filter((one) => one.name)
      .map(({ path, name }) => ({
        key: path,
        label: (
          <Link to={path} aria-current={path === here && "page"} onClick={() => setMenuOpenAt("")}>
            {name}
          </Link>
        ),
      })),
  }));
  return (
    <Rooms value={rooms ?? []}>
      <div className="frame">
        <header>
          <Button className="skip" onClick={() => document.querySelector("h1")?.focus()}>
            {t("跳到正文", "Skip to the content")}
          </Button>
          <Button
            className="menu-button"
            aria-expanded={isMenuOpen}
            onClick={() => setMenuOpenAt(isMenuOpen ? "" : pathname)}
          >
            {t("菜单", "Menu")}
          </Button>
          <b className="brand">{t("九乐控制台", "Jiule console")}</b>
          <span className="quiet">{t(`时区 ${OWN_ZONE}`, `Times in ${OWN_ZONE}`)}</span>
          <span>
            <bdi>{me.name}</bdi> <Tag>{scopeName(me.scope)}</Tag>
          </span>
          <LanguageButton />
          <Button type="text" onClick={() => signOut()}>
            {t("退出", "Sign out")}
          </Button>
        </header>
        <nav className={isMenuOpen ? "open" : ""} aria-label={t("主菜单", "Screens")}>
          <Menu mode="inline" inlineIndent={16} selectedKeys={[here]} items={items} />
        </nav>
        <main>
          <Staleness />
          <OpenAttempts />
          <Downloads />
          <Routes>
            {screens.map(({ path, Body }) => (
              <Route
                key={path}
                path={path}
                element={
                  <Fence key={pathname}>
                    <Body />
                  </Fence>
                }
              />
            ))}
            <Route
              path="*"
              element={here === "/" ? <Navigate replace to={screens[0].path} /> : <Nowhere />}
            />
          </Routes>
        </main>
      </div>
      <Dialog />
    </Rooms>
  );
}

function Nowhere() {
  const why = t(
    "没有这个页面，或你的权限看不到它",
    "There is no such screen, or your scope does not allow it",
  );
  return (
    <Screen title={t("无法打开", "Nothing here")}>
      <Alert type="info" showIcon title={why} />
    </Screen>
  );
}
