/** The cards of a reveal at a given stage. The table and the replay both draw with these. */

import { AreaResult, type Deal, Seat } from "../../gen/jiule/v1/game_pb";
import { Card } from "../../shared/Card";
import { t } from "../../shared/language";
import { handName, reason, seatName } from "../../shared/words";

interface Props {
  deal?: Deal;
  stage: number;
}

export function HandAt({ deal, stage, seat }: Props & { seat: Seat }) {
  const turn = deal?.hands.findIndex((hand) => hand.seat === seat) ?? -1;
  const hand = deal && stage > turn ? deal.hands[turn] : undefined;
  const shown = hand && stage > turn + 4;
  return (
    <span class={`hand ${hand ? "dealt" : ""}`}>
      <span class="cards">
        {hand?.cards.map((card) => (
          <Card key={card} card={shown ? card : undefined} />
        ))}
      </span>
      {shown && <span class={`hand-name ${hand.tier < 12 ? "named" : ""}`}>{handName(hand)}</span>}
    </span>
  );
}

/** The deck is on the right, and the four hands taken from it run to the left. */
export function Deck({ deal, stage }: Props) {
  return (
    <div class="deck">
      <span class="stack">
        <Card card={deal?.turned} />
      </span>
      {deal?.hands.map((hand, turn) => (
        <span key={hand.seat} class={`taken ${stage > turn ? "gone" : ""}`}>
          <Card />
          <small>{seatName(hand.seat).slice(0, 1)}</small>
        </span>
      ))}
      {deal && (
        <small class="first">
          {t(`${seatName(deal.hands[0].seat)}先拿牌`, `${seatName(deal.hands[0].seat)} first`)}
        </small>
      )}
    </div>
  );
}

export function Reasons({ deal }: { deal: Deal }) {
  const [banker, ...doors] = [...deal.hands].sort((a, b) => a.seat - b.seat);
  return (
    <ul class="reasons">
      {doors.map((door) => {
        const result = deal.results[door.seat - Seat.SHUN];
        return (
          <li key={door.seat}>
            <b class={result === AreaResult.WIN ? "gain" : "loss"}>
              {seatName(door.seat)} {result === AreaResult.WIN ? t("赢", "wins") : t("输", "loses")}
            </b>
            {reason(door, banker, result === AreaResult.WIN)}
          </li>
        );
      })}
    </ul>
  );
}
