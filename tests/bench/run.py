"""Times glisk and each installed peer in turn, scene by scene, and prints Markdown. Use an idle machine.

    make bench
    make bench BENCH_FLAGS='--scenes DIR --sections real'
    make bench BENCH_FLAGS='--sections raster cycles --only mirror'
    make bench BENCH_FLAGS='--sections host pathtrace --baseline OLD/glisk'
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

from bench import chart, host, ours, race, rivals, scale, tables, verdicts
from bench.results import Results
from support import bench
from support.daemon import ROOT, run_glisk

# In the order of a scene's turns. What is compared runs side by side, because a machine's speed drifts.
SCENE_SECTIONS = {
    "three": functools.partial(rivals.measure, rivals.three),
    "godot": functools.partial(rivals.measure, rivals.godot),
    "raster": ours.raster,
    "cycles": functools.partial(rivals.measure, rivals.cycles),
    "eevee": functools.partial(rivals.measure, rivals.eevee),
}
SECTIONS = ["real", "pathtrace", "host", "start", "1080p", "4k", "scale", *SCENE_SECTIONS]
# The sections that take only a few of the test scenes, unless --only names others.
FEW_SCENES = {"start": (ours.start, ["wet-floor"]), "1080p": (ours.full_hd, ["mirror", "two-rooms"]),
              "4k": (ours.four_k, ["two-rooms"])}


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sections", nargs="+", choices=SECTIONS, default=SECTIONS, help="default: all")
    parser.add_argument("--scenes", dest="folder", type=pathlib.Path, metavar="DIR",
                        help="real scenes: DIR/NAME.json, DIR/reference/NAME.png and DIR/assets")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="scenes, things that grow, or cases of host")
    parser.add_argument("--baseline", type=pathlib.Path, metavar="BINARY", help="another build, for pathtrace and host")
    parser.add_argument("--host-baseline", type=pathlib.Path, metavar="BINARY", help="for host; default: --baseline")
    parser.add_argument("--print", action="store_true", help="measure nothing, and print the saved results")
    parser.add_argument("--short-eevee", action="store_true",
                        help="give EEVEE's first frame one sample, and add its warm frame to the bake instead")
    parser.add_argument("--size", type=int, nargs=2, default=[640, 360], metavar=("W", "H"),
                        help="for a trial; the references are 640 360")
    parser.add_argument("--devices", default="software", help="as for glisk serve; default: software")
    parser.add_argument("--out", type=pathlib.Path, default=ROOT / "build" / "bench", help="default: build/bench")
    options = parser.parse_args()
    options.host_baseline = options.host_baseline or options.baseline
    if options.folder and not real_names(options):
        parser.error(f"{options.folder} has no NAME.json with a reference/NAME.png")
    for binary in options.baseline, options.host_baseline:
        if binary and not os.access(binary, os.X_OK):
            parser.error(f"{binary} is not a program")
    known = {*bench.NAMES, *real_names(options), *host.CASES, *(thing.__name__ for thing in scale.USUAL)}
    if unknown := set(options.only or ()) - known:
        parser.error(f"--only takes {', '.join(sorted(known))}; not {', '.join(sorted(unknown))}")
    return options


def real_names(options):
    requests = sorted(options.folder.glob("*.json")) if options.folder else []
    return [path.stem for path in requests if (options.folder / "reference" / f"{path.stem}.png").exists()]


def turns(options):
    """Yields a section, a subject and the function that measures it."""
    for name in real_names(options):
        yield "real", name, functools.partial(race.real, name, options)
    for name in real_names(options) or bench.NAMES:
        yield "pathtrace", name, functools.partial(race.path_tracer, name, options)
    for case in host.CASES:
        yield "host", case, functools.partial(host.measure, case, options)
    for section, (measure, usual) in FEW_SCENES.items():
        for name in bench.NAMES if options.only else usual:
            yield section, name, functools.partial(measure, name, options)
    for make_request in scale.USUAL:
        yield "scale", make_request.__name__, functools.partial(scale.measure, make_request, options)
    for name in bench.NAMES:
        for section, measure in SCENE_SECTIONS.items():
            yield section, name, functools.partial(measure, name, options)


def absences(options):
    """Why each chosen section that cannot run cannot."""
    reasons = {peer: rivals.absence(peer) for peer in rivals.NEEDS}
    reasons["real"] = reasons["cycles"] if options.folder else "`real` needs `--scenes DIR`"
    reasons["pathtrace"] = None if options.baseline else "`pathtrace` needs `--baseline BINARY`"
    return {section: why for section, why in reasons.items() if why and section in options.sections}


def describe_run(options):
    processor = re.search(r"model name\s*:\s*(.*)", pathlib.Path("/proc/cpuinfo").read_text())
    devices = " ".join(run_glisk("devices").stdout.split())
    return (f"{time.strftime('%Y-%m-%d %H:%M:%S')}, at {options.size[0]}×{options.size[1]}, on "
            f"{len(os.sched_getaffinity(0))} cores of {processor.group(1) if processor else os.uname().machine}, with "
            f"`--devices {options.devices}` of `{devices}`" + ", and `--short-eevee`" * options.short_eevee)


def measure_all(results, options, absent):
    run, began = describe_run(options), time.monotonic()
    for section, subject, measure in turns(options):
        if section not in options.sections or section in absent or subject not in (options.only or [subject]):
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
    return "".join(f"- {line}\n" for line in (*lines, *dict.fromkeys(absent.values())))


def main():
    options = parse_arguments()
    options.out.mkdir(parents=True, exist_ok=True)
    results = Results(options.out / "results.json")
    absent = {} if options.print else absences(options)
    if not options.print:
        sys.stderr.writelines(f"{why}\n" for why in dict.fromkeys(absent.values()))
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
