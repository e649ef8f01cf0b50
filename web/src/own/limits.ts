/** What the limits that a player has set on their own play leave them, as last heard. */

import { computed, signal } from "@preact/signals";
import type { OwnLimits } from "../gen/jiule/v1/game_pb";
import type { Own } from "./own";

export class Limits {
  constructor(private readonly own: Own) {}

  readonly known = signal<OwnLimits | undefined>(undefined);
  readonly onBreak = computed(() => this.own.now.value < (this.known.value?.breakUntilMs ?? 0));

  /** The day has ended, or a looser limit has come due, since they were read. */
  readonly outdated = computed(() => {
    const { lossLimit, dayEndsAtMs, nextFromMs } = this.known.value ?? {};
    return (
      Boolean(lossLimit) && [dayEndsAtMs, nextFromMs].some((at) => at && at <= this.own.now.value)
    );
  });

  /** How many more coins the loss limit lets them risk, if they have one. */
  readonly leeway = computed(() => {
    const { lossLimit, netToday = 0n } = this.known.value ?? {};
    if (!lossLimit || this.outdated.value) return undefined;
    const left = lossLimit + netToday - (this.own.balance.value?.held ?? 0n);
    return left > 0n ? left : 0n;
  });
}
