"""Times glisk and each installed peer in turn, scene by scene, and prints Markdown. Use an idle machine.

    make bench
    make bench BENCH_FLAGS='--sections rays cycles --scenes mirror'
    make bench BENCH_FLAGS=--print

Each measurement is saved at once in OUT/results.json, in place of the same one from an earlier run. The tables
(OUT/report.md) and the chart (OUT/error-time.svg) show all that is saved there.
"""

import argparse
import functools
import os
import pathlib
import re
import sys
import time

from bench import chart, ours, rivals, scale, tables, verdicts
from bench.results import Results
from support import bench
from support.daemon import ROOT, run_glisk

# In the order of a scene's turns. What is compared runs side by side, because a machine's speed drifts.
SCENE_SECTIONS = {
    "three": functools.partial(rivals.measure, rivals.three),
    "godot": functools.partial(rivals.measure, rivals.godot),
    "raster": ours.raster,
    "rays": ours.rays,
    "cycles": functools.partial(rivals.measure, rivals.cycles),
    "eevee": functools.partial(rivals.measure, rivals.eevee),
}
SECTIONS = ["start", "1080p", "scale", *SCENE_SECTIONS]
START_SCENES, FULL_HD_SCENES = ["wet-floor"], ["mirror", "two-rooms"]


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sections", nargs="+", choices=SECTIONS, default=SECTIONS, help="default: all")
    parser.add_argument("--scenes", nargs="+", choices=bench.NAMES, metavar="SCENE",
                        help=f"default: all, but {START_SCENES[0]} for start and "
                             f"{' and '.join(FULL_HD_SCENES)} for 1080p")
    parser.add_argument("--print", action="store_true", help="measure nothing, and print the saved results")
    parser.add_argument("--short-eevee", action="store_true",
                        help="give EEVEE's first frame one sample, and add its warm frame to the bake instead")
    parser.add_argument("--size", type=int, nargs=2, default=[640, 360], metavar=("W", "H"),
                        help="for a trial; the references are 640 360")
    parser.add_argument("--devices", default="software", help="as for glisk serve; default: software")
    parser.add_argument("--out", type=pathlib.Path, default=ROOT / "build" / "bench", help="default: build/bench")
    return parser.parse_args()


def turns(options):
    """Yields a section, a subject and the function that measures it."""
    for section, measure, usual in (("start", ours.start, START_SCENES), ("1080p", ours.full_hd, FULL_HD_SCENES)):
        for name in options.scenes or usual:
            yield section, name, functools.partial(measure, name, options)
    for make_request in scale.USUAL:
        yield "scale", make_request.__name__, functools.partial(scale.measure, make_request, options)
    for name in options.scenes or bench.NAMES:
        for section, measure in SCENE_SECTIONS.items():
            yield section, name, functools.partial(measure, name, options)


def describe_run(options):
    processor = re.search(r"model name\s*:\s*(.*)", pathlib.Path("/proc/cpuinfo").read_text())
    devices = " ".join(run_glisk("devices").stdout.split())
    return (f"{time.strftime('%Y-%m-%d %H:%M:%S')}, at {options.size[0]}×{options.size[1]}, on "
            f"{len(os.sched_getaffinity(0))} cores of {processor.group(1) if processor else os.uname().machine}, with "
            f"`--devices {options.devices}` of `{devices}`" + ", and `--short-eevee`" * options.short_eevee)


def measure_all(results, options, absent):
    run, began = describe_run(options), time.monotonic()
    for section, subject, measure in turns(options):
        if section not in options.sections or section in absent:
            continue
        try:
            entry = measure()
        except Exception as failure:  # whatever one renderer does, the others' measurements go on
            entry = {"failed": " ".join(f"{type(failure).__name__}: {failure}".split())[-800:]}
        results.record(section, subject, {**entry, "run": run})
        print(f"{time.monotonic() - began:5.0f} s  {section} {subject} {entry.get('failed', '')}", file=sys.stderr)


def notes(results, absent):
    runs = {}
    for section, _, entry in results.entries():
        runs.setdefault(entry["run"], {})[section] = None
    lines = [f"Run of {run}: {', '.join(sections)}" for run, sections in runs.items()]
    lines += [f"`{section}` failed on {subject}: {entry['failed']}" for section, subject, entry in results.entries()
              if "failed" in entry]
    return "".join(f"- {line}\n" for line in (*lines, *absent.values()))


def main():
    options = parse_arguments()
    options.out.mkdir(parents=True, exist_ok=True)
    results = Results(options.out / "results.json")
    absent = {peer: why for peer in rivals.NEEDS if peer in options.sections and (why := rivals.absence(peer))}
    if not options.print:
        sys.stderr.writelines(f"{why}\n" for why in absent.values())
        try:
            measure_all(results, options, absent)
        except KeyboardInterrupt:
            print("interrupted; these are the results so far", file=sys.stderr)
    report = tables.all_tables(results) + verdicts.table(results) + notes(results, absent)
    (options.out / "report.md").write_text(report)
    print(report)
    if drawing := chart.svg(results):
        (options.out / "error-time.svg").write_text(drawing)
        print(f"The chart is {options.out / 'error-time.svg'}")
    return any("failed" in entry for _, _, entry in results.entries())


if __name__ == "__main__":
    sys.exit(main())
