"""The summary that a load test reads: the main room's, with the test's rooms and all its nodes summed in."""

from collections import Counter
from typing import Any

from rezhorde.protocol.errors import Refused
from rezhorde.server.service import Service
from rezhorde.server.web.node_calls import ask_all, node_call, node_of
from rezhorde.server.web.usage import usage

Summary = dict[str, Any]
_SUMMED = ("active", "pending", "population", "tick_busy_s", "cpu_s", "memory_bytes", "stalled_s", "broker_down_s")


async def main_summary(service: Service) -> Summary:
    """`lost_nodes` names the nodes that took part in the test and no longer do."""
    lease = service.load_test
    others = lease.other_nodes
    if lease.test is None or not others:
        return _own_summary(service)
    own, *answers = await ask_all(service, load_summary, test=lease.test)
    summaries = {answer["node"]: answer["summary"] for answer in answers}
    for node, url in others.items():
        if node not in summaries and node in node_of(service).membership.chart.nodes:
            raise Refused(503, f"the node at {url} takes part in the load test, and does not answer")
    lost = [url for node, url in others.items() if not summaries.get(node)]
    return _summed(own["summary"], [summaries[node] for node in others if summaries.get(node)]) | {"lost_nodes": lost}


@node_call
async def load_summary(service: Service, test: int) -> dict[str, Any]:
    summary = _own_summary(service) if service.load_test.test == test else None
    return {"node": node_of(service).membership.id, "summary": summary}


def _own_summary(service: Service) -> Summary:
    main = service.rooms.main
    return usage(service, main) | main.core.report.summary() | service.load_test.totals()


def _summed(own: Summary, others: list[Summary]) -> Summary:
    every = [own, *others]
    sums = {name: sum(one[name] for one in every) for name in _SUMMED}
    return (
        own
        | sums
        | {
            "counts": sum((Counter(one["counts"]) for one in every), Counter()),
            "rezzers": [rezzer for one in every for rezzer in one["rezzers"]],
            "broker": _summed_brokers([one["broker"] for one in every]),
            "nodes": len(every),
            "other_nodes_rezzers": sum(rezzer["healthy"] for one in others for rezzer in one["rezzers"]),
        }
    )


def _summed_brokers(brokers: list[Any]) -> Summary | None:
    """Its `pid` lists them all, so that it changes when any of them restarts."""
    if not all(brokers):
        return None
    sums = {name: sum(broker[name] for broker in brokers) for name in ("cpu_s", "memory_bytes")}
    return sums | {"pid": [broker["pid"] for broker in brokers]}
