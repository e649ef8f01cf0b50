import "./shell/styleNonce";
import { QueryClientProvider } from "@tanstack/react-query";
import { App, ConfigProvider } from "antd";
import english from "antd/locale/en_GB";
import simplified from "antd/locale/zh_CN";
import "dayjs/locale/en-gb";
import "dayjs/locale/zh-cn";
import { createRoot } from "react-dom/client";
import { HashRouter } from "react-router";
import { chinese } from "../shared/language";
import "./console.css";
import { queries, token } from "./data/session";
import { useSignal } from "./data/useSignal";
import { Shell } from "./shell/Shell";
import { SignIn } from "./shell/SignIn";
import { dropSecondClicks } from "./shell/secondClicks";
import { THEME } from "./shell/theme";

/** A menu or a tooltip stays in the landmark that it belongs to, where screen readers find it. */
const homeOf = (opener?: HTMLElement) =>
  opener?.closest<HTMLElement>(".ant-modal-container, main") ?? document.body;

function Console() {
  const locale = useSignal(chinese) ? simplified : english;
  const signedIn = useSignal(token);
  return (
    <ConfigProvider
      getPopupContainer={homeOf}
      locale={locale}
      theme={THEME}
      button={{ autoInsertSpace: false }}
    >
      <App>
        <QueryClientProvider client={queries}>
          <HashRouter>{signedIn ? <Shell key={signedIn} /> : <SignIn />}</HashRouter>
        </QueryClientProvider>
      </App>
    </ConfigProvider>
  );
}

dropSecondClicks();
createRoot(document.getElementById("app") as HTMLElement).render(<Console />);
