"""One seed's draw of everything that can go wrong."""

import random

from rezhorde.authoring.simulation import SERVER, Network


class FaultyNetwork(Network):
    def __init__(self, seed, faults_end_s):
        self.random = draw = random.Random(seed)
        self.faults_end_s = faults_end_s
        self.loss = draw.choice([0, draw.uniform(0, 0.3), 0.3])
        self.duplication = draw.choice([0, draw.uniform(0, 0.3)])
        self.most_delay_s = draw.choice([0, 0.1, 0.5, 1.5])
        self.stalled_until_s, self.cut_until_s = {}, {}

    def stall(self, process, now_s):
        """Its mail piles up, and arrives in a burst when it runs again."""
        self.stalled_until_s[process] = self._a_while_after(now_s)

    def partition(self, process, now_s):
        """Cuts one direction or both. Cutting the server stands for a broker that silently drops everything."""
        for direction in self.random.choice([["from"], ["to"], ["from", "to"]]):
            until_s = self.cut_until_s.get((direction, process), 0)
            self.cut_until_s[direction, process] = max(until_s, self._a_while_after(now_s))

    def long_outage(self, process, now_s, length_s):
        for direction in self.random.choice([["from"], ["to"], ["from", "to"], ["from", "to"]]):
            self.cut_until_s[direction, process] = min(now_s + length_s, self.faults_end_s)

    def broker_outage(self, now_s):
        """The server sees its link go down, and stops game time."""
        self.stalled_until_s[SERVER] = self.cut_until_s["to", SERVER] = self._a_while_after(now_s)

    def running(self, process, now_s):
        return now_s >= self.stalled_until_s.get(process, 0)

    def delays_s(self, sender, receiver, now_s):
        if now_s >= self.faults_end_s:
            return (0.0,)
        draw, cuts = self.random, self.cut_until_s
        if now_s < max(cuts.get(("from", sender), 0), cuts.get(("to", receiver), 0)) or draw.random() < self.loss:
            return ()
        return [self.most_delay_s * draw.random() ** 4 for _ in range(1 + (draw.random() < self.duplication))]

    def _a_while_after(self, now_s):
        return min(now_s + self.random.uniform(0.2, 5), self.faults_end_s)
