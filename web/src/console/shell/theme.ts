import type { ThemeConfig } from "antd";

/** The text colours are darker than Ant Design's own, which lack the contrast that WCAG asks for. */
export const THEME: ThemeConfig = {
  token: {
    colorPrimary: "#0f6b4a",
    colorPrimaryBg: "#e7f4ee",
    colorPrimaryBgHover: "#d5ebe1",
    colorPrimaryHover: "#0c7d54",
    colorLink: "#0b5fae",
    colorLinkHover: "#084a88",
    colorError: "#c0262d",
    colorErrorHover: "#d02c34",
    colorErrorBg: "#fff1f0",
    colorWarning: "#d48806",
    colorTextSecondary: "#595959",
    colorTextTertiary: "#666",
    colorTextDescription: "#666",
    colorTextPlaceholder: "#6e6e6e",
    fontFamily: 'system-ui, "PingFang SC", "Noto Sans CJK SC", "Microsoft YaHei", sans-serif',
    motion: false,
  },
  components: { Menu: { itemHeight: 32, itemMarginBlock: 2 }, Statistic: { contentFontSize: 22 } },
};
