"""Who gets a message on a topic: subscriptions, narrowed to what each subscriber may read."""

from typing import Generic, TypeVar

from rezhorde.protocol.wire.topics import matches

S = TypeVar("S")


def topics_worth_keeping(clients: int) -> int:
    """A cache of topics is emptied beyond this, so that its size follows who is here and not who has been."""
    return 4 * clients + 256


class Routes(Generic[S]):
    """A filter is resolved against the subscriber's rules when it is made, so `#` costs a player's broker nothing."""

    def __init__(self) -> None:
        self._exact: dict[str, dict[S, None]] = {}
        self._exact_topics: dict[S, list[str]] = {}
        self._wide: dict[S, list[tuple[str, str]]] = {}
        self._known: dict[bytes, tuple[S, ...]] = {}

    def set_filters(self, subscriber: S, filters: set[str], readable: tuple[str, ...]) -> None:
        for topic in self._exact_topics.pop(subscriber, ()):
            self._known.pop(topic.encode(), None)
            del self._exact[topic][subscriber]
            if not self._exact[topic]:
                del self._exact[topic]
        exact = [rule for rule in readable if "+" not in rule and any(matches(f, rule) for f in filters)]
        for topic in exact:
            self._known.pop(topic.encode(), None)
            self._exact.setdefault(topic, {})[subscriber] = None
        if exact:
            self._exact_topics[subscriber] = exact
        wide = [(rule, topic_filter) for rule in readable if "+" in rule for topic_filter in filters]
        if self._wide.pop(subscriber, None) or wide:
            self._known.clear()
        if wide:
            self._wide[subscriber] = wide

    def subscribers(self, topic: bytes) -> tuple[S, ...]:
        found = self._known.get(topic)
        if found is None:
            name = topic.decode()
            wide = [
                s for s, pairs in self._wide.items() if any(matches(a, name) and matches(b, name) for a, b in pairs)
            ]
            if len(self._known) >= topics_worth_keeping(len(self._exact_topics)):
                self._known.clear()
            found = self._known[topic] = tuple(dict.fromkeys([*self._exact.get(name, ()), *wide]))
        return found
