import { Alert, Button, Modal, Skeleton } from "antd";
import type { PlayedRound } from "../../gen/jiule/v1/lookups_pb";
import { t } from "../../shared/language";
import { useFocusBack } from "../parts/Dialog";
import { useRoundName } from "../parts/links";
import { CopyButton } from "../parts/values";
import { Felt } from "../rounds/Deal";
import { useRound } from "../rounds/Round";
import { failureText } from "../words/problems";
import { explain } from "./explain";

export function Explanation({ played, close }: { played: PlayedRound; close: () => void }) {
  const name = useRoundName()(played);
  const isDealt = played.results.length > 0;
  const { data, failure } = useRound(played.tableId, played.round, isDealt);
  const text = explain(name, played, data?.record);
  const isLoading = isDealt && !data && !failure;
  useFocusBack();
  return (
    <Modal
      open
      title={name}
      width={680}
      style={{ top: 48 }}
      footer={null}
      closable={false}
      scrollLock={false}
      onCancel={close}
    >
      <div className="stack">
        {failure && !data && (
          <Alert
            type="warning"
            showIcon
            title={
              t(
                "读不到牌面，说明里没有各区域的结果。",
                "The cards could not be read, so each area's result is left out. ",
              ) + failureText(failure)
            }
          />
        )}
        {data && <Felt deal={data.record?.deal} />}
        {isLoading ? <Skeleton active title={false} /> : <pre className="explanation">{text}</pre>}
        <div className="row buttons">
          <Button onClick={close}>{t("关闭", "Close")}</Button>
          {!isLoading && (
            <CopyButton label={t("复制给玩家", "Copy for the player")} text={() => text} />
          )}
        </div>
      </div>
    </Modal>
  );
}
