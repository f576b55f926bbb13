import json

import pytest

from rezhorde.server.core.messaging.postman import Postman
from rezhorde.server.core.messaging.streams import Streams
from rezhorde.server.core.state.post_office import PostOffice
from rezhorde.server.core.state.postbox import Shown
from rezhorde.server.core.state.profiles import Profiles
from tests.soak.scenario import run_seed

SHORT_SEEDS = (106, 86, 36)
SEED_THAT_FORGETS_A_PLAYER = 516


def test_the_post_holds_through_crashes_reloads_and_new_pages():
    seen = run_seed(SHORT_SEEDS[0])[1]
    assert all(seen[what] for what in ("notes", "undone", "reload", "new page"))


def test_the_post_holds_through_an_outage_in_which_a_player_is_forgotten():
    assert run_seed(SEED_THAT_FORGETS_A_PLAYER)[1]["forgotten"]


def _a_repeated_message_is_heard_again(patch):
    read = Streams.read
    patch.setattr(Streams, "read", lambda self, *sending: self._heard.clear() or read(self, *sending))


def _heard_counts_as_kept(patch):
    receipt = Streams.receipt
    patch.setattr(Streams, "receipt", lambda self, player: self.note_kept(self.unkept()) or receipt(self, player))


def _a_resumed_server_tells_again_what_waits(patch):
    resend_whole = PostOffice.resend_whole

    def retelling(self):
        for player in self._world.players.values():
            for _, text in self.told_after(player, 0):
                self.tell(player, type="news", data=json.loads(text)["data"])
        resend_whole(self)

    patch.setattr(PostOffice, "resend_whole", retelling)


def _what_is_sent_is_not_held(patch):
    post_for = Postman.post_for

    def trusting(self, player):
        post = post_for(self, player)
        player.postbox.note_done(post["revision"])
        return post

    patch.setattr(Postman, "post_for", trusting)


def _a_removed_key_is_no_news(patch):
    change_to = Shown.change_to

    def silent(self, texts, revision):
        cleared = self.cleared
        change_to(self, texts, revision)
        self.cleared = cleared

    patch.setattr(Shown, "change_to", silent)


def _a_resumed_server_sends_only_changes(patch):
    patch.setattr(PostOffice, "resend_whole", lambda self: None)


def _only_a_profiles_first_change_is_stored(patch):
    review = Profiles._review

    def unrevised(self, owner):
        review(self, owner)
        self._revisions[owner] = 1

    patch.setattr(Profiles, "_review", unrevised)


@pytest.mark.parametrize(
    ("plant", "finding"),
    [
        (_a_repeated_message_is_heard_again, "not heard once and in order"),
        (_heard_counts_as_kept, "not heard once and in order"),
        (_a_resumed_server_tells_again_what_waits, "told twice"),
        (_what_is_sent_is_not_held, "never told"),
        (_a_removed_key_is_no_news, "shown another state"),
        (_a_resumed_server_sends_only_changes, "shown another state"),
        (_only_a_profiles_first_change_is_stored, "the profile of"),
    ],
)
def test_the_checks_catch_a_bug_planted_in_the_post(plant, finding, monkeypatch):
    plant(monkeypatch)
    with pytest.raises(AssertionError, match=finding):
        for seed in SHORT_SEEDS:
            run_seed(seed)
