"""Draws error against time, on logarithmic axes, as SVG: a small dot for each scene and a large one for their mean."""

import html
import math
import statistics

from bench.results import column, geometric_mean
from bench.rivals import TITLES

WIDTH, HEIGHT = 820, 480
LEFT, RIGHT, TOP, BOTTOM = 64, WIDTH - 190, 20, HEIGHT - 52
COLORS = {"raster": "#0072b2", "godot": "#cc79a7", "three": "#e69f00", "cycles": "#d55e00", "eevee": "#666666"}


class Axis:
    """Runs between the round numbers that enclose `values`."""

    def __init__(self, values, start, end):
        rounds = [digit * 10.0 ** power for power in range(-6, 6) for digit in (1, 2, 5)]
        low, high = max(r for r in rounds if r < min(values)), min(r for r in rounds if r > max(values))
        self.ticks, self.start, self.end = [r for r in rounds if low <= r <= high], start, end

    def at(self, value):
        share = math.log(value / self.ticks[0]) / math.log(self.ticks[-1] / self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)


def text(x, y, words, attributes=""):
    return f'<text x="{x}" y="{y}" {attributes}>{html.escape(words)}</text>'


def grid(across, up):
    for tick in across.ticks:
        yield f'<path d="M{across.at(tick)} {TOP}V{BOTTOM}" stroke="#e4e4e4"/>'
        yield text(across.at(tick), BOTTOM + 18, f"{tick:g}", 'text-anchor="middle"')
    for tick in up.ticks:
        yield f'<path d="M{LEFT} {up.at(tick)}H{RIGHT}" stroke="#e4e4e4"/>'
        yield text(LEFT - 8, up.at(tick) + 4, f"{tick:g}", 'text-anchor="end"')
    yield text((LEFT + RIGHT) / 2, HEIGHT - 12, "Seconds for a warm picture", 'text-anchor="middle"')
    yield text(-(TOP + BOTTOM) / 2, 18, "FLIP error", 'text-anchor="middle" transform="rotate(-90)"')


def scene_dots(series, across, up):
    for _, color, entries in series:
        for entry in entries.values():
            yield (f'<circle cx="{across.at(entry["frame_s"])}" cy="{up.at(entry["flip"])}" r="2.5" fill="{color}" '
                   'opacity="0.35"/>')


def numbered_dot(x, y, color, number):
    return (f'<circle cx="{x}" cy="{y}" r="9" fill="{color}" stroke="white"/>'
            + text(x, y + 4, str(number), 'text-anchor="middle" fill="white" font-weight="bold"'))


def means_and_key(series, across, up):
    """Settings lie too close together for labels in place, so they are numbered."""
    for number, (label, color, entries) in enumerate(series, 1):
        seconds, error = geometric_mean(column(entries, "frame_s")), statistics.mean(column(entries, "flip").values())
        yield numbered_dot(across.at(seconds), up.at(error), color, number)
        yield numbered_dot(RIGHT + 24, TOP + 24 * number - 12, color, number)
        yield text(RIGHT + 40, TOP + 24 * number - 8, label)


def svg(results):
    """None if no picture was timed."""
    series = [(f"glisk, {label}", COLORS["raster"], entries) for label, entries in results.settings("raster").items()]
    series += [(title, COLORS[peer], entries) for peer, title in TITLES.items() if (entries := results.measured(peer))]
    points = [entry for _, _, entries in series for entry in entries.values()]
    if not points:
        return None
    across = Axis([point["frame_s"] for point in points], LEFT, RIGHT)
    up = Axis([point["flip"] for point in points], BOTTOM, TOP)
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" '
        'font-size="12">', "<title>Error against time</title>",
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
        *grid(across, up), *scene_dots(series, across, up), *means_and_key(series, across, up), "</svg>\n"])
