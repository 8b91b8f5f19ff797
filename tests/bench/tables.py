"""The results as Markdown tables. A table without measurements is left out."""

import statistics

from bench.results import (column, encoding_gains, geometric_mean, outside_shares, path_tracer_gains, race_ratios,
                           ratios)


def markdown(title, heads, rows, text_columns=1):
    if not rows:
        return ""
    rule = "|" + "---|" * text_columns + "---:|" * (len(heads) - text_columns)
    head, *body = (f"| {' | '.join(row)} |" for row in (heads, *rows))
    return "\n".join([f"### {title}", "", head, rule, *body, "", ""])


def by_scene(title, columns):
    """A column is a head, a format and values by scene. Errors end in their mean, the rest in their geometric mean."""
    columns = [each for each in columns if each[2]]
    scenes = sorted({scene for _, _, values in columns for scene in values})
    rows = [[scene, *(format(values[scene], form) if scene in values else "" for _, form, values in columns)]
            for scene in scenes]
    means = [format(statistics.mean(values.values()) if head.endswith("FLIP") else geometric_mean(values), form)
             for head, form, values in columns]
    return markdown(title, ["Scene", *(head for head, _, _ in columns)], rows and [*rows, ["Mean", *means]])


def milliseconds(head, entries, key="frame_s", form=",.0f"):
    return f"{head}, ms", form, {scene: seconds * 1000 for scene, seconds in column(entries, key).items()}


def time_and_error(head, entries):
    return [milliseconds(head, entries), ("FLIP", ".3f", column(entries, "flip"))]


def one_sample(results):
    ours = results.setting("1 sample")
    return by_scene("One sample, against a frame and its PNG", [
        *time_and_error("glisk", ours), *time_and_error("Godot", results.measured("godot")),
        *time_and_error("three.js", results.measured("three")),
        ("glisk / the faster", ".2f", ratios(ours, results.faster_peer(), "frame_s"))])


def default_quality(results):
    ours, eevee = results.setting("default"), results.measured("eevee")
    return by_scene("Default quality, against EEVEE", [
        *time_and_error("glisk", ours), *time_and_error("EEVEE", eevee),
        ("Times faster", ".1f", ratios(eevee, ours, "frame_s")), milliseconds("First request", ours, "first_s"),
        milliseconds("Bake and frame", eevee, "first_s"), ("Times faster", ".1f", ratios(eevee, ours, "first_s"))])


def against_cycles(title, ours, cycles):
    if not ours.keys() & cycles.keys():
        return ""
    both = {"glisk": ours, "Cycles": cycles}
    columns = [(f"{who}, FLIP", ".3f", column(entries, "flip")) for who, entries in both.items()]
    for key, kind in (("first_s", "first"), ("frame_s", "warm")):
        columns += [*(milliseconds(f"{who}, {kind}", entries, key) for who, entries in both.items()),
                    ("Ratio", ".2f", ratios(ours, cycles, key))]
    summary = "`error_ratio` is {:.2f}, `first_ratio` {:.2f} and `warm_ratio` {:.2f}.\n\n"
    return (by_scene(f"{title}, against Cycles at 8 samples with Open Image Denoise", columns)
            + summary.format(*race_ratios(ours, cycles)))


def real_scenes(results):
    return against_cycles("Real scenes", *results.race())


def nine_scenes(results):
    return against_cycles("The test scenes", results.setting("default"), results.measured("cycles"))


def path_tracer(results):
    entries = results.measured("pathtrace")
    gains = path_tracer_gains(entries)
    rows = [[scene, f"{baseline['samples']}", f"{baseline['flip']:.3f}", f"{baseline['seconds']:.1f}",
             f"{last['samples']}", f"{last['flip']:.3f}", f"{last['seconds']:.1f}",
             *([f"{entry['seconds']:.1f}", f"{gains[scene]:.1f}"] if entry["reached"] else ["not reached", ""])]
            for scene, entry in entries.items() for baseline, last in [(entry["baseline"], entry["ladder"][-1])]]
    return markdown("The path tracer, against the baseline's", [
        "Scene", "Baseline's samples", "FLIP", "s", "Samples", "FLIP", "s", "To the same error, s", "Times sooner"],
        rows)


def host_time(results):
    rows = [[case, f"{entry['seconds'] * 1000:.1f}",
             *([f"{entry['baseline_s'] * 1000:.1f}", f"{entry['seconds'] / entry['baseline_s']:.2f}"]
               if "baseline_s" in entry else ["", ""])] for case, entry in results.measured("host").items()]
    return markdown("Host time of a warm request of 10,000 boxes", ["Case", "ms", "Baseline, ms", "Ratio"], rows)


def passes(results):
    settings = results.settings("raster")
    steps = {label: list(column(entries, "steps").values()) for label, entries in settings.items()}
    names = {name: None for scenes in steps.values() for scene in scenes for name in scene if scene[name]}
    rows = [[f"`{name}`", *(f"{statistics.mean(scene.get(name, 0) for scene in scenes) * 1000:.1f}"
                            for scenes in steps.values())] for name in names]
    return markdown("A warm request's passes, mean ms", ["Pass", *steps], rows)


def overheads(results):
    rows = []
    for label, entries in {**results.settings("raster"), "1080p": results.measured("1080p")}.items():
        if not entries:
            continue
        encodings, (speed, size) = column(entries, "encoding"), encoding_gains(entries)
        outside = ["", ""] if label == "1080p" else [f"{geometric_mean(column(entries, 'outside_s')) * 1000:.1f}",
                                                     f"{geometric_mean(outside_shares(entries)):.1%}"]
        rows.append([label, *outside,
                     *(f"{geometric_mean(column(encodings, key)) * 1000:.1f}" for key in ("seconds", "libpng_s")),
                     f"{geometric_mean(speed):.1f}", f"{geometric_mean(size):.2f}"])
    return markdown("Outside the passes, and encoding", ["Setting", "Outside, ms", "Share", "Encoding, ms",
                                                         "libpng, ms", "Times faster", "Size / libpng's"], rows)


def start_and_memory(results):
    starts = [[scene, state, f"{each['ready_s']:.2f}", f"{each['first_s']:.2f}",
               f"{each['ready_s'] / each['first_s']:.2f}"]
              for scene, entry in results.measured("start").items() for state in ("empty", "warm")
              for each in [entry[state]]]
    peaks = [[scene, size, f"{entry['first_s']:.1f}", f"{entry['peak_mib']:,.0f}"]
             for section, size in (("1080p", "1920×1080"), ("4k", "4096×2304"))
             for scene, entry in results.measured(section).items()]
    return (markdown("Starting", ["Scene", "Shader cache", "Ready, s", "First request, s", "Ratio"], starts, 2)
            + markdown("Large pictures at default quality", ["Scene", "Size", "First request, s", "Peak memory, MiB"],
                       peaks, 2))


def growth(results):
    rows = []
    for thing, entry in results.measured("scale").items():
        usual = entry["sizes"][0]
        for size in entry["sizes"]:
            cells = [cell for key, unit in (("first_s", 1000), ("warm_s", 1000), ("peak_mib", 1))
                     for cell in (f"{size[key] * unit:,.0f}", f"{size[key] / usual[key]:.1f}")]
            rows.append([thing.capitalize() if size is usual else "", f"{size['count']:,}", *cells])
    return markdown("Growth, at one sample", ["What grows", "Count", "First request, ms", "×", "Warm request, ms", "×",
                                              "Peak memory, MiB", "×"], rows)


def all_tables(results):
    return "".join(table(results) for table in (real_scenes, one_sample, default_quality, nine_scenes, path_tracer,
                                                passes, overheads, host_time, start_and_memory, growth))
