"""A result for people: the lines of a summary, and a page that holds them with charts."""

from html import escape

from rezhorde.load.result import Percentiles, Result, Usage

_WIDTH = 860
_HEIGHT = 220
_LEFT = 56
_BOTTOM = 26
_TOP = 10
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 900px; margin: 2rem auto; padding: 0 1rem; color: #1d2330 }
th { text-align: left; padding: .15rem 1.5rem .15rem 0; color: #5a6478; font-weight: 500; vertical-align: top }
h1 span { font-size: .55em; padding: .2em .7em; border-radius: 1em; color: #fff; vertical-align: middle }
h2 { font-size: 1.05em; margin: 1.8em 0 .3em } svg { width: 100% } text { font-size: 12px; fill: #5a6478 }
.passed { background: #1a7f45 } .failed { background: #c2312f } .invalid { background: #a86500 }
"""


def summary_rows(result: Result) -> list[tuple[str, str]]:
    plan = result.plan
    calls = result.calls
    monsters = result.monsters
    refused = ", ".join(f"{count:,} {reason}" for reason, count in calls.refused.items()) or "0"
    place = plan.game.name if plan.game else f"{plan.size_m:g} m square"
    rows = [
        (
            "work",
            f"{plan.rate:,.1f} calls/s, {plan.players} players, cap {plan.monsters:,}, {place}, {plan.tick_hz} Hz",
        ),
        ("measured", f"{result.measured_s:g} s" + " (interrupted)" * result.interrupted),
        ("calls", f"{calls.granted:,} of {calls.scheduled:,} granted ({calls.granted_per_s:,g}/s)"),
        ("not granted", f"refused: {refused}; timed out: {calls.timed_out:,}"),
        ("monsters", f"{monsters.rezzed:,} of {monsters.ordered:,} rezzed ({monsters.rezzed_per_s:,g}/s)"),
        ("by rezzer", " / ".join(f"{count:,}" for count in monsters.by_rezzer.values()) or "none"),
        ("call to answer", _latency(result.answer_ms)),
        ("call to rezzed", _latency(result.rezzed_ms)),
    ]
    if plan.mode == "play":
        rows.append(("views", f"{result.views_per_s:g}/s per client, {result.bodies_per_view:g} bodies in each"))
        rows.append(("view age", _latency(result.view_age_ms)))
    rows += [
        ("ticks", f"{result.ticks_per_s:g}/s, {result.tick_ms:g} ms each"),
        ("CPU, s/s", _usage(result.cpu, ".2f")),
        ("memory, MB", _usage(result.memory_mb, ".0f")),
        ("generator lag", _latency(result.generator_lag_ms)),
        ("leaked slots", "unknown" if result.leaked_slots is None else str(result.leaked_slots)),
        ("bottleneck", result.bottleneck),
    ]
    if result.search:
        rows.append(("rates tried", ", ".join(f"{rate:g} {outcome}" for rate, outcome in result.search)))
        rows.append(("highest rate", f"{plan.rate:g} calls/s" if result.outcome == "passed" else "none passed"))
    rows += [("invalid", result.invalid)] if result.invalid else []
    return rows + [("failed", failure) for failure in result.failures]


def html_report(result: Result) -> str:
    rows = "".join(f"<tr><th>{escape(name)}</th><td>{escape(text)}</td></tr>" for name, text in summary_rows(result))
    moments = result.timeline
    latency = {
        "answer": ("#2563c9", [(m.at_s, m.answer_p99_ms) for m in moments]),
        "rezzed": ("#c9571a", [(m.at_s, m.rezzed_p99_ms) for m in moments]),
        "view age": ("#1a7f45", [(m.at_s, m.view_age_p99_ms) for m in moments]),
    }
    population: Lines = {"monsters": ("#6b3fc9", [(m.at_s, m.population) for m in moments])}
    title = f"rezhorde load {result.plan.mode}"
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>'
        f'<h1>{title} <span class="{result.outcome}">{result.outcome}</span></h1><table>{rows}</table>'
        f"{_chart('Latency, p99 of each second, ms', latency, result.plan.warmup_s)}"
        f"{_chart('Population', population, result.plan.warmup_s)}</html>\n"
    )


def _latency(ms: Percentiles) -> str:
    return "none" if ms.max is None else f"p50 {ms.p50:.1f}  p99 {ms.p99:.1f}  max {ms.max:.1f} ms"


def _usage(usage: Usage, spec: str) -> str:
    parts = usage.model_dump(exclude={"busiest_rezzer"})
    return "  ".join(f"{name} {'unknown' if value is None else format(value, spec)}" for name, value in parts.items())


Lines = dict[str, tuple[str, list[tuple[float, float | None]]]]


def _chart(title: str, lines: Lines, warmup_s: float) -> str:
    known = {name: (color, [(x, y) for x, y in points if y is not None]) for name, (color, points) in lines.items()}
    known = {name: line for name, line in known.items() if line[1]}
    every = [point for _, points in known.values() for point in points]
    most_x, most_y = max([1.0] + [x for x, _ in every]), _round_up(max([1.0] + [y for _, y in every]))
    base = _HEIGHT - _BOTTOM

    def across(x: float) -> float:
        return round(_LEFT + min(x / most_x, 1) * (_WIDTH - _LEFT - 20), 1)

    def down(y: float) -> float:
        return round(base - y / most_y * (base - _TOP), 1)

    parts = [f'<rect x="{_LEFT}" y="{_TOP}" width="{across(warmup_s) - _LEFT}" height="{base - _TOP}" fill="#eef0f4"/>']
    for share in (0, 0.25, 0.5, 0.75, 1):
        x, y = across(most_x * share), down(most_y * share)
        parts.append(f'<path d="M{_LEFT} {y}H{_WIDTH - 20}" stroke="#d5d9e2"/>')
        parts.append(f'<text x="{_LEFT - 6}" y="{y + 4}" text-anchor="end">{most_y * share:,g}</text>')
        parts.append(f'<text x="{x}" y="{_HEIGHT - 6}" text-anchor="middle">{round(most_x * share, 1):g} s</text>')
    for color, points in known.values():
        path = " ".join(f"{across(x)},{down(y)}" for x, y in points)
        parts.append(f'<polyline points="{path}" fill="none" stroke="{color}" stroke-width="2"/>')
    legend = " ".join(f'<span style="color:{color}">&#9644; {name}</span>' for name, (color, _) in known.items())
    drawing = f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{title}">{"".join(parts)}</svg>'
    return f"<h2>{title}</h2><div>{legend} &nbsp; (warm-up is shaded)</div>{drawing}"


def _round_up(value: float) -> float:
    scale = 10.0 ** (len(str(int(value))) - 1)
    return next(step * scale for step in (1, 2, 4, 6, 8, 10) if step * scale >= value)
