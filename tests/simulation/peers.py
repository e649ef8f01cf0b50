"""The wallet and the dealer in memory: their real decisions, with dicts in place of SQL."""

from collections import defaultdict

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from jiule.dealer import rounds
from jiule.fairness.commitment import ZERO_HASH, ClosedBets, Terms
from jiule.fairness.merkle import leaf_of, root_of
from jiule.fairness.proof import write_proof
from jiule.rules.bets import Bet, Exit
from jiule.runtime.errors import Unavailable
from jiule.runtime.rpc import wire
from jiule.v1 import dealer_pb2, wallet_pb2
from jiule.wallet.ledger import balance_to_wire
from jiule.wallet.settlement import settle
from jiule.wallet.stakes import Account, Book, Judge, Part, RoundState, coins_to_freeze


class Remembering:
    """A real service refuses a call that contradicts an earlier one. Here it fails the run."""

    def __init__(self):
        self._first = {}

    def once(self, key, request, make):
        if key not in self._first:
            self._first[key] = request, make()
        assert self._first[key][0] == request, f"{key} was asked for in two ways"
        return self._first[key][1]


class Dealer(Remembering):
    def __init__(self, random):
        super().__init__()
        self.random, self.key = random, Ed25519PrivateKey.from_private_bytes(random.randbytes(32))
        self.commitments, self.seeds, self.sealed, self.proofs = {}, {}, {}, {}

    def CommitRound(self, request):
        def commit():
            number = request.round
            terms = Terms(
                table_id=request.table_id,
                round=number,
                ace_points=request.ace_points,
                closes_at_ms=request.closes_at_ms,
                previous=self.sealed[number - 1][1].seal if number > 1 else ZERO_HASH,
            )
            self.seeds[number] = self.random.randbytes(32)
            made = self.commitments[number] = rounds.commit(terms, self.seeds[number], self.key)
            parts = wire.commitment_parts_to_wire(made)
            return dealer_pb2.CommitRoundResponse(commitment=made.commitment, parts=parts)

        return self.once(("commit", request.round), request, commit)

    def SealRound(self, request):
        def seal():
            bets = ClosedBets(request.bet_count, tuple(request.totals), request.bets_root)
            made = rounds.seal(self.commitments[request.round], bets, self.key)
            self.sealed[request.round] = bets, made
            return dealer_pb2.SealRoundResponse(seal=wire.seal_to_wire(made, bets))

        return self.once(("seal", request.round), request, seal)

    def DealRound(self, request):
        number = request.round
        proof = rounds.reveal(self.commitments[number], *self.sealed[number], self.seeds[number])
        self.proofs[number] = proof
        return dealer_pb2.DealRoundResponse(proof=write_proof(proof))


class Wallet(Remembering):
    def __init__(self, balances, now_ms):
        super().__init__()
        self.now_ms = now_ms
        self.accounts = {name: Account(coins) for name, coins in balances.items()}
        self.books, self.parts, self.verdicts = {}, defaultdict(dict), defaultdict(dict)
        self.accepted_at_ms, self.forfeited = {}, 0
        self.turn, self.seated, self.fled = 0, "", None

    def part(self, round, player_id):
        return self.parts[round].setdefault(player_id, Part(self.accounts[player_id]))

    def GetAccount(self, request):
        balance = balance_to_wire(self.accounts[request.player_id])
        return wallet_pb2.GetAccountResponse(balance=balance)

    def SeatBanker(self, request):
        self.once(("seat", request.turn), request, dict)
        if request.turn > self.turn:
            able = [
                one
                for one in request.candidate_ids
                if one != self.fled and self.accounts[one].available >= request.banker_minimum
            ]
            self.turn, self.seated, self.fled = request.turn, next(iter(able), ""), None
        return wallet_pb2.SeatBankerResponse(player_id=self.seated)

    def OpenRound(self, request):
        def open():
            assert all(book.finished for book in self.books.values())
            assert request.banker_id == self.seated
            room = request.room
            book = self.books[request.round] = Book(
                banker_id=None,
                frozen=0,
                minimum_bet=room.minimum_bet,
                player_limit=room.player_limit,
                area_limit=None,
                closes_at_ms=request.closes_at_ms,
            )
            for one in filter(None, [self.seated, room.house_banks and "house:t"]):
                if frozen := coins_to_freeze(self.accounts[one], room.banker_minimum, None):
                    book.banker_id, book.frozen = one, frozen
                    self.part(request.round, one).account.change(held=frozen)
                    break
            return wallet_pb2.OpenRoundResponse(banker_id=book.banker_id, frozen=book.frozen)

        return self.once(("open", request.round), request, open)

    def PlaceBets(self, request):
        number, now_ms = request.round, self.now_ms()
        if (book := self.books.get(number)) is None:
            raise Unavailable("not open yet")
        parts = {move.player_id: self.part(number, move.player_id) for move in request.moves}
        judge, response = Judge(book, parts, self.verdicts[number], now_ms), []
        for move in request.moves:
            stake = move.stake
            bet = Bet(move.player_id, stake.bet_id, stake.area, stake.amount)
            made = Exit(move.player_id, move.exit.force) if move.HasField("exit") else bet
            response.append(wire.verdict_to_wire(judge.judge(made)))
        self.verdicts[number] |= judge.new_verdicts
        self.accepted_at_ms |= {bet_id: now_ms for _, bet_id in judge.new_verdicts}
        if book.banker_id in judge.changed_ids and parts[book.banker_id].ran_away:
            self.fled = book.banker_id
        return wallet_pb2.PlaceBetsResponse(
            verdicts=response, bet_count=book.bet_count, totals=book.totals
        )

    def CloseRound(self, request):
        book = self.books[request.round]
        book.state = RoundState.SHUT if book.state is RoundState.OPEN else book.state
        taken = self.verdicts[request.round].items()
        root = root_of(leaf_of(key[1], v.area, v.amount) for key, v in taken if not v.refusal)
        return wallet_pb2.CloseRoundResponse(
            bet_count=book.bet_count, totals=book.totals, bets_root=root
        )

    def SettleRound(self, request):
        def pay():
            book = self.books[request.round]
            assert book.state is RoundState.SHUT
            made = settle(book, self.parts[request.round], wire.results_from_wire(request.results))
            book.state, self.forfeited = RoundState.SETTLED, self.forfeited + made.forfeited
            return wallet_pb2.SettleRoundResponse(banker_net=made.banker_net)

        return self.once(("settle", request.round), request, pay)
