import { render } from "preact";
import { request } from "../client/http";
import { useLoaded } from "../shared/useLoaded";
import { caveat, refused, signInFailure, token } from "./api";
import "./console.css";
import { chinese, t } from "../shared/language";
import { route } from "../shared/route";
import { Overview } from "./Overview";
import { Player, Players } from "./Players";
import { Actions, Totals } from "./Reports";
import { Round, Rounds } from "./Rounds";

function Screen() {
  const [name, first, second] = route.value;
  if (name === "players") return first ? <Player id={first} /> : <Players />;
  if (name === "rounds") {
    return second ? <Round tableId={first} round={second} /> : <Rounds tableId={first} />;
  }
  if (name === "totals") return <Totals />;
  return name === "actions" ? <Actions /> : <Overview />;
}

function CompanySignIn() {
  const { value } = useLoaded(() => request<{ url: string | null }>("v1/sign-in/offer"), []);
  const failures: Record<string, string> = {
    groups: t("你所在的组没有权限", "None of your groups has access"),
    late: t("登录已超时，请重试", "That took too long. Try again"),
    provider: t(
      "身份提供方没有确认登录，原因见操作日志",
      "The identity provider did not sign you in. The log of actions says why",
    ),
  };
  if (!value?.url) return null;
  return (
    <>
      <a href={value.url}>{t("用公司账号登录", "Sign in with your company account")}</a>
      {signInFailure && <p class="failure">{failures[signInFailure]}</p>}
    </>
  );
}

function SignIn() {
  const submit = (event: Event) => {
    event.preventDefault();
    token.value = `${new FormData(event.target as HTMLFormElement).get("token")}`.trim();
  };
  return (
    <form onSubmit={submit}>
      <h1>{t("登录", "Sign in")}</h1>
      <CompanySignIn />
      <label>
        {t("运营令牌", "Operator's token")}
        <input name="token" type="password" required pattern=" *[!-~]+ *" />
      </label>
      {refused.value && <p class="failure">{t("令牌无效", "That token was refused")}</p>}
      <button type="submit">{t("进入", "Enter")}</button>
    </form>
  );
}

function Console() {
  const screens = {
    "": t("总览", "Overview"),
    players: t("玩家", "Players"),
    totals: t("每日汇总", "Totals"),
    actions: t("操作日志", "Actions"),
  };
  const flip = () => {
    chinese.value = !chinese.value;
  };
  const signOut = () => {
    refused.value = false;
    token.value = "";
  };
  return (
    <>
      <nav>
        <b>Jiule</b>
        {Object.entries(screens).map(([name, label]) => (
          <a key={name} href={`#/${name}`} aria-current={name === (route.value[0] ?? "")}>
            {label}
          </a>
        ))}
        <button type="button" onClick={flip}>
          {t("English", "中文")}
        </button>
        {token.value && (
          <button type="button" onClick={signOut}>
            {t("退出", "Sign out")}
          </button>
        )}
      </nav>
      <main>
        {token.value && caveat.value && (
          <p class="failure" role="alert">
            {caveat.value}
          </p>
        )}
        {token.value ? <Screen key={route.value.join()} /> : <SignIn />}
      </main>
    </>
  );
}

render(<Console />, document.getElementById("app") as HTMLElement);
