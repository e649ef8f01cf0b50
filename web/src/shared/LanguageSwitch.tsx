import { chinese, t } from "./language";

export function LanguageSwitch() {
  const flip = () => {
    chinese.value = !chinese.value;
  };
  return (
    <button type="button" class="plain" lang={t("en", "zh-CN")} onClick={flip}>
      {t("English", "中文")}
    </button>
  );
}
