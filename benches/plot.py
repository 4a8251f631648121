"""An SVG plot of the jobs that each tool solved against the time that a job may take."""

import math

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 720, 380, 64, 610, 20, 324
COLOURS = ("#0969da", "#bc4c00")
SHORTEST = 0.001


def solved_against_time(series: dict[str, list[float]], jobs: int, limit: float) -> str:
    """`series` has each tool's seconds for its right answers."""

    def x(seconds: float) -> str:
        part = math.log(min(max(seconds, SHORTEST), limit) / SHORTEST) / math.log(limit / SHORTEST)
        return f"{LEFT + (RIGHT - LEFT) * part:.1f}"

    def y(count: int) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * count / jobs, 1)

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for power in range(round(math.log10(SHORTEST)), math.floor(math.log10(limit)) + 1):
        at, label = x(10**power), f"{10**power} s" if power >= 0 else f"{10 ** (power + 3)} ms"
        parts.append(f'<path d="M{at} {TOP}V{BOTTOM}" stroke="#ddd"/><text x="{at}" y="{BOTTOM + 18}">{label}</text>')
    step = next(digit * 10**power for power in range(9) for digit in (1, 2, 5) if digit * 10**power * 8 >= jobs)
    for count in range(0, jobs + 1, step):
        parts.append(f'<path d="M{LEFT} {y(count)}H{RIGHT}" stroke="#ddd"/>')
        parts.append(f'<text x="{LEFT - 8}" y="{y(count) + 4}" text-anchor="end">{count}</text>')
    parts.append(f'<text x="{(LEFT + RIGHT) // 2}" y="{HEIGHT - 14}">Wall time for a job</text>')
    parts.append(f'<text transform="translate(18 {(TOP + BOTTOM) // 2}) rotate(-90)">Right answers, of {jobs}</text>')

    lowest_label = -math.inf
    for (name, times), colour in sorted(zip(series.items(), COLOURS, strict=True), key=lambda pair: -len(pair[0][1])):
        steps = "".join(f"H{x(seconds)}V{y(count)}" for count, seconds in enumerate(sorted(times), 1))
        parts.append(f'<path d="M{LEFT} {BOTTOM}{steps}H{RIGHT}" fill="none" stroke="{colour}" stroke-width="2"/>')
        lowest_label = max(y(len(times)) + 4, lowest_label + 16)
        label = f"{name}: {len(times)}"
        parts.append(f'<text x="{RIGHT + 8}" y="{lowest_label}" text-anchor="start" fill="{colour}">{label}</text>')
    style = 'font-family="sans-serif" font-size="13" text-anchor="middle"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" {style}>'
    return "\n".join([head, *parts, "</svg>\n"])
