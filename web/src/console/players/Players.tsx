import { type Profile, ProfileListSchema } from "../../gen/jiule/v1/operator_pb";
import { t } from "../../shared/language";
import { useRead } from "../data/api";
import { useFilters } from "../data/filters";
import { ChoiceFilter, choicesOf, TextFilter } from "../parts/filters";
import { columnsOf, Grid, Pager } from "../parts/Grid";
import { Loaded } from "../parts/Loaded";
import { Who } from "../parts/links";
import { Screen, Section } from "../parts/Screen";
import { Id, Mark, When } from "../parts/values";

export function ProfileMarks({ profile }: { profile: Profile }) {
  return (
    <>
      {profile.erased && <Mark>{t("已注销", "Erased")}</Mark>}
      {profile.suspended && <Mark tone="bad">{t("已封禁", "Suspended")}</Mark>}
      {profile.coinsLocked && <Mark tone="bad">{t("金币已锁定", "Coins locked")}</Mark>}
    </>
  );
}

export function Players() {
  const [{ query = "", only, page }] = useFilters();
  const asked = { query: query.trim(), only, cursor: page, limit: 50 };
  const reading = useRead(ProfileListSchema, "players", asked, { seconds: 15 });
  const { text } = columnsOf<Profile>();
  const kinds = {
    suspended: t("已封禁", "Suspended"),
    erased: t("已注销", "Erased"),
    bots: t("机器人", "Bots"),
  };
  const title = asked.query || only ? t("查找结果", "Found") : t("所有玩家", "All players");
  return (
    <Screen title={t("玩家", "Players")}>
      <div className="row">
        <TextFilter
          name="query"
          label={t(
            "昵称、用户名、编号或平台用户标识",
            "A name, username, id, or id at your own site",
          )}
          width={360}
          autoFocus
        />
        <ChoiceFilter
          name="only"
          label={t("类别", "Kind")}
          any={t("所有玩家", "All players")}
          choices={choicesOf(kinds)}
        />
      </div>
      <Section title={title}>
        <Loaded reading={reading}>
          {({ profiles, cursor }) => (
            <>
              <Grid
                label={title}
                rows={profiles}
                keyOf={(one) => one.player?.playerId ?? ""}
                empty={t("没有这样的玩家", "There is no such player")}
                columns={[
                  text(t("昵称", "Name"), (one) => (
                    <>
                      <Who player={one.player} />
                      <ProfileMarks profile={one} />
                    </>
                  )),
                  text(t("用户名或平台用户标识", "Username, or id at your site"), (one) => (
                    <bdi>{one.username || one.subject}</bdi>
                  )),
                  text(t("注册时间", "Signed up"), (one) => <When at={one.createdAtMs} />),
                  text(t("编号", "Id"), (one) => <Id of={one.player?.playerId ?? ""} />),
                ]}
              />
              <Pager next={cursor} />
            </>
          )}
        </Loaded>
      </Section>
    </Screen>
  );
}
