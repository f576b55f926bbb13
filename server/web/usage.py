"""How a server and one of its rooms are doing, and what the server's processes use."""

import os
import time
from typing import Any

import psutil

from rezhorde.protocol.mqtt.grants import BROKER_PID_FILE
from rezhorde.server.rooms.room import Room
from rezhorde.server.service import Service


def usage(service: Service, room: Room) -> dict[str, Any]:
    whose = {"node": service.node.membership.id} if service.node else {}
    return whose | {
        "script": room.scripts.troubles(),
        "broken_saves": service.rooms.offers.broken_saves(),
        "room": room.code,
        "asleep": room.asleep,
        "slowed_to": room.share.slowed_to,
        "active_in_rooms": sum(other.core.report.active for other in service.rooms.private()),
        "pid": os.getpid(),
        "clock": time.time(),
        "cpu_s": time.process_time(),
        "memory_bytes": psutil.Process().memory_info().rss,
        "ticks": room.times.ticks,
        "tick_busy_s": room.times.busy_s,
        "started_at": service.started_at,
        "stalled_s": room.times.stalled_s,
        "rested_s": room.times.rested_s,
        "broker_down_s": room.times.broker_down_s,
        "broker_link": service.broker.live,
        "broker": _broker_usage(service),
    }


def _broker_usage(service: Service) -> dict[str, float] | None:
    """Known only where `rezhorde broker` runs on this machine. Under Mosquitto, `pid` is Mosquitto's own."""
    try:
        started, *pids = (service.settings.grants / BROKER_PID_FILE).read_text().split()
        family = [psutil.Process(int(pid)) for pid in pids]
        if not family or abs(family[0].create_time() - float(started)) > 0.001:
            return None
        return {
            "pid": family[-1].pid,
            "cpu_s": sum(sum(process.cpu_times()[:2]) for process in family),
            "memory_bytes": sum(process.memory_info().rss for process in family),
        }
    except (OSError, ValueError, psutil.Error):
        return None
