"""Who may have a new login or room: tickets, the join code, and the limits on each address."""

from collections import Counter, OrderedDict

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.server.accounts.keyring import same_secret
from rezhorde.server.allowance import Allowances


class Admission:
    """A whole party may share one address, so one guest's mistakes must not use up the others' joins."""

    def __init__(self, join_code: str | None, joins_per_address: int, tickets_only: bool = False) -> None:
        self._tickets_only = tickets_only
        self._code = _plain(join_code)
        self._allowances = {
            "joins": Allowances(joins_per_address / limits.JOIN_REFILL_S, joins_per_address),
            "mistakes": Allowances(limits.BAD_JOINS_PER_S, limits.BAD_JOIN_BURST),
            "rooms": Allowances(1 / limits.ROOM_REFILL_S, limits.ROOMS_PER_ADDRESS),
            "room_guesses": Allowances(limits.ROOM_GUESSES_PER_S, limits.ROOM_GUESS_BURST),
        }
        self._unshared: Counter[tuple[str, str]] | None = None
        """On a node: what each address has spent of each allowance, of which the others have not yet heard."""
        self._wrong_codes: OrderedDict[int, None] = OrderedDict()

    def admit(self, address: str, code: str | None, now_s: float) -> None:
        """Each new login and each new guess at the code costs one join. The same wrong code again costs none."""
        if self._tickets_only:
            raise Refused(403, "this host needs a ticket: sign in on the game's own site")
        guess = hash((address, _plain(code)))
        if guess not in self._wrong_codes and not self._take("joins", address, now_s):
            raise Refused(429, "too many joins from this address; wait a little, or ask the host for more --joins")
        if self._code and not same_secret(_plain(code), self._code):
            self._remember(guess)
            self.note_mistake(address, now_s)
            raise Refused(403, "that join code is wrong" if code else "this game needs a join code")

    def admit_room(self, address: str, now_s: float) -> None:
        """It costs nothing until `note_room`."""
        if self._allowances["rooms"].is_spent(address, now_s):
            raise Refused(429, "too many rooms have been opened from this address; wait a minute")

    def note_room(self, address: str, now_s: float) -> None:
        self._take("rooms", address, now_s)

    def may_guess(self, address: str, now_s: float) -> bool:
        return not self._allowances["room_guesses"].is_spent(address, now_s)

    def guess_room(self, address: str, code: str, right: bool, now_s: float) -> None:
        """Once an address has guessed too often, even a right guess is refused. The same wrong one again is free."""
        guess = hash((address, "room", code))
        if guess not in self._wrong_codes:
            if not self.may_guess(address, now_s):
                raise Refused(429, "too many wrong room codes from this address; wait a little")
            if not right:
                self._take("room_guesses", address, now_s)
                self._remember(guess)

    def share(self) -> None:
        self._unshared = Counter()

    def take_spendings(self) -> list[tuple[str, str, int]]:
        spent, self._unshared = self._unshared or Counter(), Counter()
        return [(kind, address, count) for (kind, address), count in spent.most_common(limits.TRACKED_ADDRESSES)]

    def note_spendings(self, spent: list[tuple[str, str, int]], now_s: float) -> None:
        """Another node's."""
        for kind, address, count in spent:
            for _ in range(count):
                self._allowances[kind].take(address, now_s)

    def _take(self, kind: str, address: str, now_s: float) -> bool:
        taken = self._allowances[kind].take(address, now_s)
        if taken and self._unshared is not None:
            self._unshared[kind, address] += 1
        return taken

    def _remember(self, guess: int) -> None:
        self._wrong_codes[guess] = None
        if len(self._wrong_codes) > limits.TRACKED_ADDRESSES:
            self._wrong_codes.popitem(last=False)

    def note_mistake(self, address: str, now_s: float) -> None:
        if not self._take("mistakes", address, now_s):
            raise Refused(429, "too many bad joins from this address; check the name and the code")


def _plain(code: str | None) -> str:
    """Phones capitalise what is typed, and add a space after a word."""
    return (code or "").strip().casefold()
