"""Three days of one table, with rings of coin passers planted among honest players."""

from dataclasses import dataclass, field

from tests.harness.made_up_play import MadeUpPlay
from tests.harness.site import GRANT

ROUNDS, ROUND_MS, TURN = 7000, 35_000, 10
CHIPS = [10**power for power in range(2, 7)] + [5_000_000]


@dataclass
class Ring:
    kind: str
    disguised: bool
    """Half of its members' play is then ordinary, with other bankers and apart."""
    ids: list
    bankers: list = field(default_factory=list)


class World:
    def __init__(self, random, start_ms, honest=1500, rings_of_each=4):
        self.random, self.start_ms, self.made = random, start_ms, MadeUpPlay(random)
        self.bets = [{} for _ in range(ROUNDS)]
        self.bankers = [None] * (ROUNDS // TURN)
        self.rings, self.honest = [], [self._account() for _ in range(honest)]
        for kind in ("one_banker", "each_others_bank", "opposite_doors"):
            for number in range(2 * rings_of_each):
                self._plant(kind, disguised=number % 2 == 1)
        self._add_honest_play()
        for number, bets in enumerate(self.bets):
            banker, coins = self.bankers[number // TURN], self.made.balances
            able = {
                one: (area, min(amount, coins[one]))
                for one, (area, amount) in bets.items()
                if one != banker and coins[one] > 0
            }
            self.made.play(start_ms + number * ROUND_MS, banker, able)

    def _account(self):
        self.made.balances[player_id := f"p_{self.random.randbytes(12).hex()}"] = GRANT
        return player_id

    def _sitting(self, usual):
        first = self.random.randrange(ROUNDS)
        return range(first, min(ROUNDS, first + 1 + int(self.random.expovariate(1 / usual))))

    def _play_as_usual(self, player_id, rounds, chip, door=None):
        for number in rounds:
            if self.random.random() < 0.85:
                area = self.random.randrange(6) if door is None else door
                amount = min(self.made.limit, chip * self.random.choice([1, 1, 1, 2, 3]))
                self.bets[number].setdefault(player_id, (area, amount))

    def _add_honest_play(self):
        """A third stake large amounts, half keep to one door, and one in five brings a friend."""
        choose, sittings = self.random, []
        for player_id in self.honest:
            if not sittings or choose.random() > 0.2:
                sittings = [self._sitting(30) for _ in range(choose.choice([1, 1, 1, 2, 4, 9]))]
            chip, door = choose.choice(CHIPS), choose.choice([0, 1, 2, None, None, None])
            for rounds in sittings:
                self._play_as_usual(player_id, rounds, chip, door)
        keen = self.honest[:25]
        self.bankers = [one or choose.choice([*keen, *["house:t"] * 10]) for one in self.bankers]

    def _turns_for(self, banker_id, count):
        turns = self.random.sample([n for n, one in enumerate(self.bankers) if not one], count)
        for turn in turns:
            self.bankers[turn] = banker_id
        return [turn * TURN + step for turn in turns for step in range(TURN)]

    def _plant(self, kind, disguised):
        choose, most = self.random, self.made.limit
        size = {"one_banker": choose.randint(7, 16), "each_others_bank": 2}.get(kind)
        ring = Ring(kind, disguised, [self._account() for _ in range(size or choose.randint(2, 3))])
        if kind == "one_banker":
            rounds = self._turns_for(ring.ids[0], choose.randint(8, 20))
            plans = dict.fromkeys(ring.ids[1:], rounds)
        elif kind == "each_others_bank":
            turns = [self._turns_for(one, choose.randint(3, 8)) for one in reversed(ring.ids)]
            plans = dict(zip(ring.ids, turns, strict=True))
        else:
            together = sorted({number for _ in range(3) for number in self._sitting(30)})
            plans = dict.fromkeys(ring.ids, together)
        for place, (player_id, rounds) in enumerate(plans.items()):
            for number in rounds:
                area = place if kind == "opposite_doors" else choose.randrange(3)
                self.bets[number][player_id] = area, choose.randint(most * 9 // 10, most)
            if disguised:
                self._play_as_usual(player_id, choose.sample(range(ROUNDS), len(rounds)), most)
        self.rings.append(ring)

    def score(self, findings):
        """The rings that were found, and the honest players who were named."""
        named = {
            one[side]["playerId"]
            for finding in findings
            for one in finding["evidence"]
            for side in ("player", "other")
        }
        found = [ring for ring in self.rings if len(named & set(ring.ids)) > 1]
        return found, named & set(self.honest)
