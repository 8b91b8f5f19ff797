"""Holds the results against the speed bars. A check returns whether its bar is met, and the figures."""

from bench.results import (column, encoding_gains, geometric_mean, outside_shares, path_tracer_gains, race_ratios,
                           ratios)
from bench.tables import markdown
from support import bench, fidelity


class NotMeasured(Exception):
    pass


def some(by_scene):
    if not by_scene:
        raise NotMeasured
    return by_scene


def coverage(by_scene):
    return f" ({len(by_scene)} of {len(bench.NAMES)} scenes)" if len(by_scene) < len(bench.NAMES) else ""


def mean_of(by_scene, form=".2f"):
    """The geometric mean, and its text."""
    mean = geometric_mean(some(by_scene))
    return mean, format(mean, form) + coverage(by_scene)


def faithful(results):
    errors = some(column(results.setting("default"), "flip"))
    mean, worst = fidelity.mean_ratio(errors), fidelity.worst_ratio(errors)
    return (mean <= fidelity.MOST_MEAN_RATIO and worst <= fidelity.MOST_WORST_RATIO,
            f"{mean:.2f} and {worst:.2f}{coverage(errors)}")


def one_sample(results):
    ours = results.setting("1 sample")
    time, text = mean_of(ratios(ours, results.faster_peer(), "frame_s"))
    error = fidelity.mean_ratio(column(ours, "flip"))
    alone = "" if results.measured("godot").keys() == results.measured("three").keys() else "; one peer is missing"
    return time <= 0.7 and error <= 0.8, f"{text} of the time, `mean_ratio` {error:.2f}{alone}"


def faster_than_eevee(key, least):
    def check(results):
        gain, text = mean_of(ratios(results.measured("eevee"), results.setting("default"), key), ".1f")
        return gain >= least, text
    return check


def races_cycles(results):
    error, first, warm = race_ratios(*map(some, results.race()))
    return error <= 1 and first <= 0.5 and warm <= 0.3, f"{error:.2f}, {first:.2f} and {warm:.2f}"


def never_slower_than_cycles(results):
    ours, cycles = map(some, results.race())
    ratio, scene, kind = max((ratio, scene, kind) for key, kind in (("first_s", "first"), ("frame_s", "warm"))
                             for scene, ratio in ratios(ours, cycles, key).items())
    return ratio <= 1, f"at worst {ratio:.2f}: {scene}, {kind}"


def path_tracer(results):
    entries = some(results.measured("pathtrace"))
    short = [scene for scene, entry in entries.items() if not entry["reached"]]
    if short:
        return False, f"the error is not reached on {', '.join(short)}"
    gain = geometric_mean(path_tracer_gains(entries))
    return gain >= 3, f"{gain:.1f}"


def host_time(results):
    entry = results.measured("host").get("boxes", {})
    if "baseline_s" not in entry:
        raise NotMeasured
    ratio = entry["seconds"] / entry["baseline_s"]
    return ratio <= 0.25, f"{ratio:.2f}: {entry['seconds'] * 1000:.0f} ms against {entry['baseline_s'] * 1000:.0f}"


def linear_growth(results):
    """By what grows, the greatest growth among the first time, the warm time and the memory."""
    worst = {}
    for thing, entry in results.measured("scale").items():
        usual, large = entry["sizes"][0], entry["sizes"][-1]
        if thing in ("triangles", "maps", "pixels"):
            worst[thing] = max(large[key] / usual[key] for key in ("first_s", "warm_s", "peak_mib"))
    return (max(some(worst).values()) <= 10,
            "at most " + ", ".join(f"{factor:.1f} times for {thing}" for thing, factor in worst.items()))


def outside_the_passes(results):
    shares = {label: mean_of(outside_shares(entries), ".1%") for label, entries in results.settings("raster").items()}
    return (all(share < 0.05 for share, _ in some(shares).values()),
            "; ".join(f"{label}: {text}" for label, (_, text) in shares.items()))


def encoding(results):
    sets = some({label: entries for label, entries in
                 {**results.settings("raster"), "1080p": results.measured("1080p")}.items() if entries})
    gains = {label: [geometric_mean(each) for each in encoding_gains(entries)] for label, entries in sets.items()}
    return (all(speed >= 20 and size <= 1.25 for speed, size in gains.values()),
            "; ".join(f"{label}: {speed:.0f} times, {size - 1:+.0%}" for label, (speed, size) in gains.items()))


def ready_with_warm_cache(results):
    ratio, text = mean_of({scene: entry["ready_s"] / entry["settings"]["default"]["first_s"]
                           for scene, entry in results.measured("raster").items()})
    return ratio <= 3, text


def ready_with_empty_cache(results):
    """Judged against a render that has nothing to compile, which is the harder of the two readings."""
    starts = some(results.measured("start"))
    ratio, alike = (geometric_mean({scene: entry["empty"]["ready_s"] / entry[state]["first_s"]
                                    for scene, entry in starts.items()}) for state in ("warm", "empty"))
    return ratio <= 3, f"{ratio:.2f}, or {alike:.2f} of a render that also began with an empty cache"


def memory(section, most_gib):
    def check(results):
        peak = max(some(column(results.measured(section), "peak_mib")).values()) / 1024
        return peak < most_gib, f"{peak:.2f} GiB"
    return check


BARS = {
    "On real scenes, against Cycles at 8 samples with Open Image Denoise, `error_ratio` is at most 1.0, `first_ratio` "
    "at most 0.50 and `warm_ratio` at most 0.30": races_cycles,
    "No real scene is slower than in Cycles": never_slower_than_cycles,
    f"At default quality, `mean_ratio` is at most {fidelity.MOST_MEAN_RATIO} and the worst scene's ratio at most "
    f"{fidelity.MOST_WORST_RATIO}": faithful,
    "At `samples: 1`, a warm request takes at most 0.7 of what the faster of Godot and three.js takes for a frame and "
    "its PNG, with a `mean_ratio` of at most 0.80": one_sample,
    "At default quality, a warm request is at least 40 times faster than EEVEE's frame":
        faster_than_eevee("frame_s", 40),
    "A first request, bakes included, is at least 10 times faster than EEVEE's bake and frame":
        faster_than_eevee("first_s", 10),
    "The path tracer reaches the baseline's error at least 3 times sooner": path_tracer,
    "Under `GALLIUM_NOOP=1`, a warm request of 10,000 boxes takes at most 0.25 of the baseline's host time": host_time,
    "Outside the passes, a warm request spends under 5% of its time": outside_the_passes,
    "Encoding is at least 20 times faster than libpng's defaults, in files at most 25% larger": encoding,
    "The daemon is ready within 3 times the time of one cold default render": ready_with_warm_cache,
    "The same, with an empty shader cache": ready_with_empty_cache,
    "A 1080p render stays under 1.5 GiB": memory("1080p", 1.5),
    "A render of 4096×2304 stays under 2 GiB": memory("4k", 2),
    "At 10 times the triangles, maps or pixels, time and memory grow at most 10 times": linear_growth,
}


def verdict(check, results):
    try:
        met, figures = check(results)
    except NotMeasured:
        return "", "not measured"
    return figures, "met" if met else "**missed**"


def table(results):
    return markdown("Bars", ["Bar", "Measured", "Verdict"],
                    [[bar, *verdict(check, results)] for bar, check in BARS.items()], 3)
