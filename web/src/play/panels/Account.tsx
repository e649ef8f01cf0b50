import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Problem } from "../../client/http";
import { MeSchema } from "../../gen/jiule/v1/play_pb";
import { LanguageSwitch } from "../../shared/LanguageSwitch";
import { t } from "../../shared/language";
import { useLoaded } from "../../shared/useLoaded";
import { config } from "../state/config";
import { own } from "../state/link";
import { say, show } from "../state/screen";
import { asPlayer, begin, readOwn, session } from "../state/session";
import { Failure, Panel } from "./Panel";

interface FormProps {
  action: string;
  submit(fields: Record<string, unknown>): Promise<void>;
  invalid?: string;
  children?: ComponentChildren;
}

function Form({ action, submit, invalid, children }: FormProps) {
  const [error, setError] = useState<Error>();
  const [busy, setBusy] = useState(false);
  const onSubmit = (event: Event) => {
    event.preventDefault();
    setBusy(true);
    submit(Object.fromEntries(new FormData(event.target as HTMLFormElement)))
      .then(() => setError(undefined), setError)
      .finally(() => setBusy(false));
  };
  const byStatus = {
    401: t("用户名或密码不对", "The username or the password is wrong"),
    403: t("密码不对，或账号已被停用", "The password is wrong, or the account is suspended"),
    409: t("这个用户名已被占用", "That username is taken"),
    422: t(invalid ?? "用户名须为 2 至 40 个字母、汉字或数字，密码至少 8 位", error?.message ?? ""),
  };
  return (
    <form onSubmit={onSubmit}>
      {children}
      <Failure error={error} byStatus={byStatus} />
      <button type="submit" class={children ? "primary" : "plain"} disabled={busy}>
        {action}
      </button>
    </form>
  );
}

const Username = () => (
  <label>
    {t("用户名", "Username")}
    <input name="username" autocomplete="username" autocapitalize="off" required />
  </label>
);

const Password = (props: { name?: string; label: string; isNew?: boolean }) => (
  <label>
    {props.label}
    <input
      type="password"
      name={props.name ?? "password"}
      autocomplete={props.isNew ? "new-password" : "current-password"}
      minLength={props.isNew ? 8 : 1}
      required
    />
  </label>
);

/** The name may have been taken by this very player, in a try whose reply was lost. */
async function createAccount(fields: Record<string, unknown>): Promise<void> {
  try {
    await begin("/v1/accounts", fields);
  } catch (error) {
    if (!(error instanceof Problem && error.status === 409)) throw error;
    await begin("/v1/sessions", fields).catch(() => Promise.reject(error));
  }
}

export function SignIn() {
  const [joining, setJoining] = useState(false);
  const { guests, passwords } = config.value ?? {};
  return (
    <div class="forms">
      {passwords && (
        <>
          <Form
            action={joining ? t("注册", "Create account") : t("登录", "Sign in")}
            submit={(fields) => (joining ? createAccount(fields) : begin("/v1/sessions", fields))}
          >
            <Username />
            <Password label={t("密码", "Password")} isNew={joining} />
          </Form>
          <button type="button" class="link" onClick={() => setJoining(!joining)}>
            {joining
              ? t("已有账号？登录", "I have an account")
              : t("没有账号？注册", "I am new here")}
          </button>
        </>
      )}
      {!session.value && guests && (
        <Form action={t("游客试玩", "Play as a guest")} submit={() => begin("/v1/guests", {})} />
      )}
      {!guests && !passwords && (
        <p>{t("请从运营方的网站进入。", "Enter through the operator's site.")}</p>
      )}
      {!session.value && <LanguageSwitch />}
    </div>
  );
}

async function rename(body: Record<string, unknown>): Promise<void> {
  await asPlayer("/v1/me/name", { method: "PUT", body });
  own.player.value = (await readOwn(MeSchema, "/v1/me")).player;
  done();
}

async function setPassword(body: Record<string, unknown>): Promise<void> {
  await asPlayer("/v1/me/password", { method: "PUT", body });
  done();
}

async function signOut(): Promise<void> {
  await asPlayer("/v1/sessions/current", { method: "DELETE" });
  session.value = null;
}

function done(): void {
  show();
  say(t("已保存", "Saved"));
}

export function Account() {
  const [tries, setTries] = useState(0);
  const { value: me, error } = useLoaded(() => readOwn(MeSchema, "/v1/me"), [tries]);
  // If an earlier try did save the account, under other details, the panel must show that.
  const keep = (fields: Record<string, unknown>) =>
    setPassword(fields).catch((error) => {
      if (error instanceof Problem && error.status === 403) setTries(tries + 1);
      throw error;
    });
  const passwords = config.value?.passwords;
  return (
    <Panel title={t("账号", "Account")}>
      <Failure error={error} />
      {me && (
        <div class="forms">
          <Form
            action={t("修改昵称", "Change name")}
            submit={rename}
            invalid="昵称须为 1 至 24 个可见的字，不能堆叠符号，也不能冒充系统或机器人"
          >
            <label>
              {t("昵称", "Name")}
              <input name="name" defaultValue={me.player?.name} required />
            </label>
          </Form>
          {passwords && me.username && (
            <Form action={t("修改密码", "Change password")} submit={setPassword}>
              <h3>{t(`已保存为 ${me.username}`, `Saved as ${me.username}`)}</h3>
              <Password name="current" label={t("当前密码", "Current password")} />
              <Password label={t("新密码", "New password")} isNew />
            </Form>
          )}
          {passwords && !me.username && (
            <>
              <Form action={t("保存账号", "Keep this account")} submit={keep}>
                <h3>
                  {t("设置密码，换设备也能保留金币", "Set a password to keep your coins anywhere")}
                </h3>
                <Username />
                <Password label={t("密码（至少 8 位）", "Password (8 or more characters)")} isNew />
              </Form>
              <details>
                <summary>{t("登录其他账号", "Sign in to another account")}</summary>
                <p>{t("这个游客的金币将无法找回。", "This guest's coins will be out of reach.")}</p>
                <SignIn />
              </details>
            </>
          )}
          {me.username && <Form action={t("退出登录", "Sign out")} submit={signOut} />}
          <p class="quiet">ID {me.player?.playerId}</p>
        </div>
      )}
    </Panel>
  );
}
