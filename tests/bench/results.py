"""The measurements, kept in a JSON file as {"version", "sections": {SECTION: {SUBJECT: entry}}}.

A subject is a scene, for `scale` the thing that grows, and for `host` a case. Every entry says which `run` made it, and
one that could not be measured has `failed`.
"""

import json
import statistics
import sys

VERSION = 2


class Results:
    def __init__(self, path):
        self.path = path
        saved = json.loads(path.read_text()) if path.exists() else {"version": VERSION, "sections": {}}
        if saved.get("version") != VERSION:
            sys.exit(f"{path} has another version than {VERSION}; remove it or choose another --out")
        self.sections = saved["sections"]

    def record(self, section, subject, entry):
        self.sections.setdefault(section, {})[subject] = entry
        draft = self.path.with_suffix(".draft")
        draft.write_text(json.dumps({"version": VERSION, "sections": self.sections}, indent=1))
        draft.replace(self.path)

    def entries(self):
        return [(section, subject, entry) for section, subjects in self.sections.items()
                for subject, entry in subjects.items()]

    def measured(self, section):
        """The section's entries by subject, less those that failed."""
        return {subject: entry for subject, entry in self.sections.get(section, {}).items() if "failed" not in entry}

    def settings(self, section):
        """glisk's entries by setting, and then by scene."""
        found = {}
        for scene, entry in self.measured(section).items():
            for label, figures in entry["settings"].items():
                found.setdefault(label, {})[scene] = figures
        return found

    def setting(self, label):
        return self.settings("raster").get(label, {})

    def race(self):
        """glisk's entries and those of Cycles, on the real scenes."""
        return [column(self.measured("real"), who) for who in ("glisk", "cycles")]

    def faster_peer(self):
        """On each scene, the entry of Godot or of three.js."""
        peers = self.measured("godot"), self.measured("three")
        return {scene: min((peer[scene] for peer in peers if scene in peer), key=lambda entry: entry["frame_s"])
                for scene in {**peers[0], **peers[1]}}


def column(entries, key):
    return {scene: entry[key] for scene, entry in entries.items()}


def ratios(ours, theirs, key):
    """By scene, where both have it."""
    return {scene: entry[key] / theirs[scene][key] for scene, entry in ours.items() if scene in theirs}


def geometric_mean(by_scene):
    return statistics.geometric_mean(by_scene.values())


def race_ratios(ours, cycles):
    """To Cycles: the mean error over its mean error, and the geometric means of the first and the warm time."""
    shared = ours.keys() & cycles.keys()
    error = sum(ours[scene]["flip"] for scene in shared) / sum(cycles[scene]["flip"] for scene in shared)
    return error, *(geometric_mean(ratios(ours, cycles, key)) for key in ("first_s", "frame_s"))


def path_tracer_gains(entries):
    """By scene: how many times sooner than the baseline it reaches the baseline's error."""
    return {scene: entry["baseline"]["seconds"] / entry["seconds"] for scene, entry in entries.items()}


def encoding_gains(entries):
    """By scene: how many times faster than libpng, and the size of the file as a share of libpng's."""
    encodings = column(entries, "encoding").items()
    return ({scene: each["libpng_s"] / each["seconds"] for scene, each in encodings},
            {scene: each["bytes"] / each["libpng_bytes"] for scene, each in encodings})


def outside_shares(entries):
    return {scene: entry["outside_s"] / entry["frame_s"] for scene, entry in entries.items()}
