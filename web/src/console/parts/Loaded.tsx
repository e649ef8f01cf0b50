import { Alert, Button, Skeleton, Spin } from "antd";
import type { ReactNode } from "react";
import { t } from "../../shared/language";
import { isRefusal, type Reading } from "../data/api";
import { useFilters } from "../data/filters";
import { failureText } from "../words/problems";

interface Props<Data> {
  reading: Reading<Data>;
  children: (data: Data) => ReactNode;
}

/** What was read stays through an outage, and `Staleness` says how old it is. */
export function Loaded<Data>({ reading, children }: Props<Data>) {
  const { data, failure, isPlaceholderData, refetch } = reading;
  const [{ page }, setFilters] = useFilters();
  if (failure && (!data || isPlaceholderData || isRefusal(failure))) {
    const action = isRefusal(failure) ? (
      page && <Button onClick={() => setFilters({})}>{t("第一页", "First page")}</Button>
    ) : (
      <Button onClick={() => refetch()}>{t("重试", "Try again")}</Button>
    );
    return <Alert type="error" showIcon title={failureText(failure)} action={action} />;
  }
  if (!data) return <Skeleton active title={false} />;
  return (
    <Spin spinning={isPlaceholderData} delay={150}>
      <div className="stack" aria-busy={isPlaceholderData}>
        {children(data)}
      </div>
    </Spin>
  );
}

export function Archived({ flags, children }: { flags: string; children: string }) {
  const how = <code>jiule search-archive DIR {flags}</code>;
  return <Alert type="info" showIcon title={children} description={how} />;
}
