"""Holds the results against the speed bars. A check returns whether its bar is met, and the figures."""

import statistics

from bench.results import column, encoding_gains, geometric_mean, outside_shares, ratios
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
    return time <= 1 and error <= 0.8, f"{text} of the time, `mean_ratio` {error:.2f}{alone}"


def faster_than_eevee(key, least):
    def check(results):
        gain, text = mean_of(ratios(results.measured("eevee"), results.setting("default"), key), ".1f")
        return gain >= least, text
    return check


def matches_cycles(results):
    """Of the settings that match, the fastest; if none does, the one with the least error."""
    cycles, rungs = results.measured("cycles"), []
    for label, ours in some(results.settings("rays")).items():
        (time, text), (error, _) = (mean_of(ratios(ours, cycles, key)) for key in ("frame_s", "flip"))
        means = [statistics.mean(entries[scene]["flip"] for scene in ours.keys() & cycles.keys())
                 for entries in (ours, cycles)]
        figures = f"{label}: {text} of the time, {error:.2f} of the error (means {means[0]:.4f} and {means[1]:.4f})"
        rungs.append((max(error, 1), time, figures))
    error, time, figures = min(rungs)
    return error <= 1 and time <= 0.5, figures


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


def memory(results):
    peak = max(some(column(results.measured("1080p"), "peak_mib")).values()) / 1024
    return peak < 1.5, f"{peak:.2f} GiB"


BARS = {
    f"At default quality, `mean_ratio` is at most {fidelity.MOST_MEAN_RATIO} and the worst scene's ratio at most "
    f"{fidelity.MOST_WORST_RATIO}": faithful,
    "At `samples: 1`, a warm request takes no longer than the faster of Godot and three.js takes for a frame and its "
    "PNG, with a `mean_ratio` of at most 0.80": one_sample,
    "At default quality, a warm request is at least 25 times faster than EEVEE's frame":
        faster_than_eevee("frame_s", 25),
    "A first request, bakes included, is at least 10 times faster than EEVEE's bake and frame":
        faster_than_eevee("first_s", 10),
    "With `rays.enabled`, some setting matches the error of Cycles at 8 samples with Open Image Denoise in at most "
    "half its time": matches_cycles,
    "Outside the passes, a warm request spends under 5% of its time": outside_the_passes,
    "Encoding is at least 20 times faster than libpng's defaults, in files at most 25% larger": encoding,
    "The daemon is ready within 3 times the time of one cold default render": ready_with_warm_cache,
    "The same, with an empty shader cache": ready_with_empty_cache,
    "A 1080p render stays under 1.5 GiB": memory,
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
