"""A result for people: the lines of a summary, and a page that holds them with charts."""

from html import escape

from rezhorde.load.charts import Line, chart
from rezhorde.load.result import Percentiles, Result, Usage
from rezhorde.load.verdict import MOST_LAG_MS, enough_granted, enough_views, quick_enough

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 720px; margin: 1.5rem auto; padding: 0 1rem; color: #1d2330 }
h1 { font-size: 1.4em; margin: 0 } h2 { font-size: 1.05em; margin: 1.6em 0 .3em }
.verdict { padding: .8rem 1rem; border-radius: 8px; color: #fff; overflow-wrap: anywhere } .verdict p { margin: 0 }
.passed { background: #1a7f45 } .failed { background: #c2312f } .invalid { background: #a86500 }
dl { display: grid; grid-template-columns: 8.5em minmax(0, 1fr); gap: .15rem 1rem }
dt { color: #5a6478 } dd { margin: 0 } .missed { color: #c2312f; font-weight: 600 }
@media (max-width: 480px) { dl { display: block } dd { margin-bottom: .5rem } }
.chart { padding: .6rem .8rem 1.6rem 3.2rem } text { font-size: 12px; fill: #5a6478 }
.chart > svg { display: block; width: 100%; height: 200px; overflow: visible }
polyline { fill: none; stroke-width: 2; stroke-linecap: round; vector-effect: non-scaling-stroke }
.limit { stroke-width: 1; stroke-dasharray: 5 5 } .key { white-space: nowrap; margin-right: .6em }
"""
_MISSED = "MISSED"


def summary_rows(result: Result) -> list[tuple[str, str]]:
    plan = result.plan
    calls = result.calls
    monsters = result.monsters
    wanted = result.thresholds
    refused = ", ".join(f"{count:,} {reason}" for reason, count in calls.refused.items()) or "0"
    place = plan.game.name if plan.game else f"{plan.size_m:g} m square"
    place += f" in {plan.rooms} rooms" if plan.rooms else ""
    rows = [
        (
            "work",
            f"{plan.rate:,.1f} calls/s, {plan.players} players, cap {plan.monsters:,}, {place}, {plan.tick_hz} Hz",
        ),
        ("measured", f"{result.measured_s:g} s" + " (interrupted)" * result.interrupted),
        ("calls", _calls(result)),
        ("not granted", f"refused: {refused}; timed out: {calls.timed_out:,}"),
        ("monsters", f"{monsters.rezzed:,} of {monsters.ordered:,} rezzed ({monsters.rezzed_per_s:,g}/s)"),
        ("by rezzer", " / ".join(f"{count:,}" for count in monsters.by_rezzer.values()) or "none"),
        ("call to answer", _latency(result.answer_ms, wanted.answer_ms)),
        ("call to rezzed", _latency(result.rezzed_ms, wanted.rezzed_ms)),
    ]
    if plan.mode == "play" or wanted.views_per_s is not None or wanted.view_age_ms is not None:
        rows.append(("views", _views(result)))
        rows.append(("received", f"{result.bytes_per_player_s or 0:,.0f} bytes/s per client"))
        rows.append(("view age", _latency(result.view_age_ms, wanted.view_age_ms)))
    rows += [
        ("ticks", f"{result.ticks_per_s:g}/s, {result.tick_ms:g} ms each"),
        ("CPU, s/s", _usage(result.cpu, ".2f")),
        ("memory, MB", _usage(result.memory_mb, ".0f")),
        ("generator lag", _latency(result.generator_lag_ms, MOST_LAG_MS[plan.mode])),
        ("leaked slots", "unknown" if result.leaked_slots is None else str(result.leaked_slots)),
        ("bottleneck", result.bottleneck),
    ]
    if result.search:
        rows.append(("rates tried", ", ".join(f"{rate:g} {outcome}" for rate, outcome in result.search)))
        rows.append(("highest rate", _highest_rate(result)))
    rows += [("invalid", result.invalid)] if result.invalid else []
    return rows + [("failed", failure) for failure in result.failures]


def _highest_rate(result: Result) -> str:
    """A search that was stopped is invalid as a whole, though some of its rates may have passed."""
    passed = [rate for rate, outcome in result.search if outcome == "passed"]
    if not passed:
        return "none passed"
    highest = f"{max(passed):g} calls/s"
    return f"{highest}, when the search was stopped" if result.invalid else highest


def _settings_rows(result: Result) -> list[tuple[str, str]]:
    settings = result.plan.model_dump(exclude={"game"}, exclude_none=True) | result.stack
    settings["game"] = result.plan.game.name if result.plan.game else "the open square"
    return [(name, f"{value:g}" if isinstance(value, float) else str(value)) for name, value in settings.items()]


def _listing(title: str, rows: list[tuple[str, str]]) -> str:
    entries = []
    for name, text in rows:
        look = ' class="missed"' if text.endswith(_MISSED) else ""
        entries.append(f"<dt>{escape(name)}</dt><dd{look}>{escape(text)}</dd>")
    return f"<h2>{title}</h2><dl>{''.join(entries)}</dl>"


def html_report(result: Result) -> str:
    points = result.timeline
    wanted = result.thresholds
    latency = [
        Line("answer", "#2563c9", [(p.at_s, p.answer_p99_ms) for p in points], wanted.answer_ms),
        Line("rezzed", "#c9571a", [(p.at_s, p.rezzed_p99_ms) for p in points], wanted.rezzed_ms),
        Line("view age", "#1a7f45", [(p.at_s, p.view_age_p99_ms) for p in points], wanted.view_age_ms),
    ]
    population = [Line("monsters", "#6b3fc9", [(p.at_s, p.population) for p in points])]
    title = f"rezhorde load {result.plan.mode}"
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}: {result.outcome}</title><style>{_STYLE}</style>"
        f'<div class="verdict {result.outcome}"><h1>{result.outcome.title()}</h1><p>{escape(result.reason)}</p></div>'
        f"<p>{title}, {escape(result.started_at or 'date unknown')}</p>"
        f"{chart('Latency, p99 of each second, ms', latency, result.plan.warmup_s)}"
        f"{chart('Population', population, result.plan.warmup_s)}"
        f"{_listing('Figures', summary_rows(result))}{_listing('Settings', _settings_rows(result))}</html>\n"
    )


def _calls(result: Result) -> str:
    calls = result.calls
    figure = f"{calls.granted:,} of {calls.scheduled:,} granted ({calls.granted_per_s:,g}/s)"
    if result.plan.mode != "spawn":
        return figure
    least = result.thresholds.granted_share
    return figure + _threshold(f"at least {least * 100:g}%", enough_granted(result))


def _views(result: Result) -> str:
    figure = f"{result.views_per_s:g}/s per client, {result.bodies_per_view:g} bodies in each"
    least = result.thresholds.views_per_s
    return figure if least is None else figure + _threshold(f"at least {least:g}/s", enough_views(result))


def _latency(ms: Percentiles, most_ms: float | None) -> str:
    figure = "none" if ms.max is None else f"p50 {ms.p50:.1f}  p99 {ms.p99:.1f}  max {ms.max:.1f} ms"
    if most_ms is None:
        return figure
    return figure + _threshold(f"p99 at most {most_ms:g} ms", quick_enough(ms.p99, most_ms))


def _threshold(wanted: str, met: bool) -> str:
    return f"; {wanted}: {'met' if met else _MISSED}"


def _usage(usage: Usage, spec: str) -> str:
    parts = usage.model_dump(exclude={"busiest_rezzer"})
    return "  ".join(f"{name} {'unknown' if value is None else format(value, spec)}" for name, value in parts.items())
