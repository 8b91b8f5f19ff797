#!/usr/bin/env python3
"""Drives a glisk daemon from a loop of your own. This one finds the fewest SSR steps that lose almost no reflection.

Usage: client.py URL REQUEST.json OUT.png
"""

import base64
import json
import os
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

Json = dict[str, Any]
TRIES = 60
MOST_STEPS = 256


def render(url: str, request: Json) -> Json:
    """Returns {"images": {NAME: base64}, "stats": {...}}, and waits while the daemon is busy or starting."""
    call = urllib.request.Request(url.rstrip("/") + "/v1/render", json.dumps(request).encode(),
                                  {"Accept": "application/json", "Content-Type": "application/json"})
    if token_file := os.environ.get("GLISK_TOKEN_FILE"):
        call.add_unredirected_header("Authorization", "Bearer " + Path(token_file).read_text("utf-8-sig").strip())
    for _ in range(TRIES):
        try:
            with urllib.request.urlopen(call) as answer:
                result: Json = json.load(answer)
                return result
        except urllib.error.HTTPError as refusal:
            if refusal.code not in (429, 503):
                raise RuntimeError(f"{refusal.code}: {refusal.read().decode()}") from None
            time.sleep(int(refusal.headers.get("Retry-After", 1)))
    raise RuntimeError("the daemon stayed busy")


def render_with_steps(url: str, request: Json, steps: int) -> tuple[float, bytes]:
    """Returns the share of the reflections that SSR found, and the picture."""
    request.setdefault("shading_environment", {}).setdefault("ssr", {})["max_steps"] = steps
    result = render(url, request)
    share: float = result["stats"]["reflection_sources"]["ssr"]
    print(f"{steps:4} steps: SSR finds {share:.1%} of the reflections")
    return share, base64.b64decode(result["images"]["color"])


def main(url: str, request_file: str, out: str) -> None:
    request = json.loads(Path(request_file).read_bytes())
    best, picture = render_with_steps(url, request, MOST_STEPS)
    too_few, enough = 0, MOST_STEPS
    while enough - too_few > 1:
        steps = (too_few + enough) // 2
        share, candidate = render_with_steps(url, request, steps)
        if share >= 0.98 * best:
            enough, picture = steps, candidate
        else:
            too_few = steps
    Path(out).write_bytes(picture)
    print(f"{enough} steps are enough")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
