"""One scene with every feature that takes a sampler, so that its programs need more than a stage has."""

import numpy as np

from support import optics
from support.image_files import encode_png16, save
from support.images import assert_close
from support.scenes import ball, box, changed, color, floor, library_map, matte, scene


def test_a_scene_with_every_feature_agrees_with_the_path_tracer(daemon):
    sky = library_map(daemon, "dim.hdr", np.full((8, 16, 3), 0.05))
    glowing = library_map(daemon, "glow.hdr", 0.6 + 0.5 * optics.map_directions(16, 8))["map"]
    save(daemon, "slide.png", encode_png16(np.full((4, 8, 3), [0.9, 0.6, 0.3])))
    glass = {"roughness": 0, "transmission": 1, "thickness": 1, "base_color": [0.5, 0.9, 0.6]}
    objects = {"floor": floor({**matte(0.5), "roughness": 0.3, "anisotropy": 0.2}, 6),
               "ring": {"shape": "torus", "radius": 0.7, "tube_radius": 0.3, "position": [-1, 0.6, 0],
                        "rotation": [60, 0, 0], "material": matte([0.8, 0.3, 0.2])},
               "lamp": ball({**matte(0.5), "emissive_map": glowing}, [1, 0.6, 0], 0.6),
               "pane": box(glass, [0, 0.3, 1], [0.6, 0.6, 0.1])}
    lights = {"sun": {"type": "directional", "direction": [0.2, -1, -0.5], "intensity": 1},
              "sparks": {"type": "points", "positions": [-1, 1, 1.5, 1, 2, 1], "intensity": 2}}
    request = changed(scene(objects, {"position": [0, 1.5, 5], "target": [0, 0, 0]}, lights=lights, sky=sky,
                            probes={"kept": {"position": [0, 1, 1], "radius": 2, **sky}}, size=(48, 48), samples=6),
                      {"/scene/screens/slide": {"position": [0, 1, -2], "width": 3, "source": "slide.png"},
                       "/shading_environment/rays/enabled": True, "/shading_environment/probes/auto": False})
    ours, exact = (color(daemon, changed(request, edits)).reshape(6, 8, 6, 8, 3).mean((1, 3))
                   for edits in ({}, {"/output/renderer": "reference", "/output/samples": 256}))
    assert_close(ours, exact, rel=0.1, tolerance=0.02)
