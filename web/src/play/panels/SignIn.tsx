import { useState } from "preact/hooks";
import { Problem } from "../../client/http";
import { LanguageSwitch } from "../../shared/LanguageSwitch";
import { t } from "../../shared/language";
import { config } from "../state/config";
import { begin, ending, session } from "../state/session";
import { suspensionText } from "../state/suspension";
import { Form, Password, Username } from "./Form";
import { Panel } from "./Panel";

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
  const { guests, passwords, supportUrl } = config.value ?? {};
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
          {!joining && supportUrl && (
            <a class="link" href={supportUrl} target="_blank" rel="noopener noreferrer">
              {t("忘记密码？请联系客服", "Forgot your password? Ask support")}
            </a>
          )}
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

export const guestWarning = () =>
  t(
    "登录其他账号后，这个游客的金币将无法找回。想保留的话，请先在“菜单 → 账号”里保存。",
    "Once you sign in, this guest's coins are out of reach. To keep them, first save the account under Menu, Account.",
  );

export function SignInPanel() {
  return (
    <Panel title={t("登录", "Sign in")}>
      <SignIn />
      <p class="quiet">{guestWarning()}</p>
    </Panel>
  );
}

export function Ending() {
  const texts: Record<string, string> = {
    signed_out: t("你已退出登录。", "You have signed out."),
    password_changed: t(
      "账号的密码已在另一台设备上设置或修改，请用新密码登录。",
      "The password was set or changed on another device. Sign in with the new one.",
    ),
    erased: t("这个账号已被运营方注销。", "The operator has erased this account."),
    suspended: suspensionText(),
  };
  if (!ending.value) return null;
  return (
    <p class="caveat" role="status">
      {texts[ending.value] ??
        t("登录已过期，请重新登录。", "Your session has expired. Sign in again.")}
    </p>
  );
}
