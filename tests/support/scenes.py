"""Builds small requests and decodes their answers."""

import base64
import dataclasses

import numpy as np

from support import images, optics

MATTE = {"base_color": [1, 1, 1], "roughness": 1}
MIRROR = {"base_color": [1, 1, 1], "roughness": 0, "metallic": 1}
FRONT = {"position": [0, 0, 4], "target": [0, 0, 0], "fov": 40}
ACROSS_FLOOR = {"position": [0, 1.5, 5], "target": [0, 0, 0], "fov": 45}
PANEL_CENTRE, PANEL_SIZE = [0.4, 0.8, 0], [1.4, 1, 0]


def from_above(height=6, altitude=2.5):
    """An orthographic plan view, +X to the right and +Z down."""
    return {"position": [0, altitude, 0], "target": [0, 0, 0], "up": [0, 0, -1], "orthographic_height": height}


def glow(color):
    """Emits, and reflects as little as the BRDF allows."""
    return {"base_color": [0, 0, 0], "metallic": 1, "roughness": 1, "emissive": list(color)}


def matte(albedo):
    return {"base_color": np.broadcast_to(albedo, 3).tolist(), "roughness": 1}


def floor(material, size=12, **fields):
    return {"shape": "plane", "size": [size, size], "material": material, **fields}


def ball(material, position=(0, 0, 0), radius=1, **fields):
    return {"shape": "sphere", "radius": radius, "position": list(position), "material": material, **fields}


def box(material, position, size, **fields):
    return {"shape": "box", "size": list(size), "position": list(position), "material": material, **fields}


def panel(material, position=PANEL_CENTRE, size=PANEL_SIZE, **fields):
    """An upright rectangle that faces +Z."""
    return {"shape": "plane", "size": list(size[:2]), "rotation": [90, 0, 0], "position": list(position),
            "material": material, **fields}


def walls(material, centre, size, thickness=0, name="wall"):
    """Six objects that close in a room of this inner size: planes, or boxes if they have a thickness."""
    made = {}
    for axis, turn, plane in ((0, [0, 0, 90], [1, 2]), (1, [0, 0, 0], [0, 2]), (2, [90, 0, 0], [0, 1])):
        across = np.arange(3) == axis
        for side in (-1, 1):
            position = (centre + side * across * (size[axis] + thickness) / 2).tolist()
            slab = box(material, position, np.where(across, thickness, np.add(size, 2 * thickness)).tolist())
            sheet = floor(material, position=position, rotation=turn) | {"size": [size[i] for i in plane]}
            made[f"{name}{'xyz'[axis]}{side:+}"] = slab if thickness else sheet
    return made


def unshared(value):
    """A deep copy in which no dict or list appears twice, as it may in one from `copy.deepcopy`."""
    if isinstance(value, dict):
        return {key: unshared(member) for key, member in value.items()}
    return [unshared(item) for item in value] if isinstance(value, list) else value


def scene(objects, camera, *, lights=None, probes=None, sky=0, size=(64, 48), samples=1, **shading):
    """A request without tone mapping. Objects hold their materials; `sky` is a grey level or the `global` section."""
    objects, materials = unshared(objects), {}
    for name, item in objects.items():
        if "material" in item:
            materials[name], item["material"] = item["material"], name
    return unshared({
        "scene": {"camera": camera, "materials": materials, "objects": objects, "lights": lights or {},
                  "probes": probes or {}},
        "shading_environment": {"global": sky if isinstance(sky, dict) else {"color": [sky] * 3}, "tonemap": "none",
                                **shading},
        "output": {"width": size[0], "height": size[1], "samples": samples}})


def untuned(objects, camera, **fields):
    """A `scene` as a user would send it: the number of samples too is glisk's own."""
    request = scene(objects, camera, **fields)
    del request["output"]["samples"]
    return request


def library_map(daemon, name, rgb):
    """Saves an equirectangular map in the daemon's library, and returns a `global` section that uses it."""
    (daemon.library / name).write_bytes(images.encode_hdr(rgb))
    return {"map": name}


def changed(request, edits):
    """A copy with {"/json/pointer": value} applied."""
    request = unshared(request)
    for pointer, value in edits.items():
        *parents, last = pointer[1:].split("/")
        place = request
        for key in parents:
            place = place.setdefault(key, {})
        place[last] = unshared(value)
    return request


def _tiers(request, probes, ssr):
    """The one place that says which indirect light a test gets: no automatic probes or screen-space bounce light."""
    return changed(request, {"/shading_environment/probes": {"auto": False, **probes},
                             "/shading_environment/ssr": {"diffuse": False, **ssr}})


def direct_only(request):
    """Direct light and the global map, and nothing else."""
    return _tiers(request, {"enabled": False}, {"enabled": False})


def ssr_only(request, **ssr):
    """Screen-space reflections over the global map: no probes and no bounce light."""
    return _tiers(request, {"enabled": False}, ssr)


def own_probes(request, ssr=False, **probes):
    """Only the probes that the scene lists, with screen-space reflections if asked for."""
    return _tiers(request, {"resolution": 32, **probes}, {"enabled": ssr})


def floor_reflections(request):
    """Where each pixel's ray meets y = 0, and the direction in which it is mirrored."""
    origins, directions = optics.camera_rays(request)
    return optics.hit_floor(origins, directions), optics.reflect(directions, optics.UP)


def sees_panel(origins, directions, centre=PANEL_CENTRE, size=PANEL_SIZE):
    return optics.hits(optics.hit_box(origins, directions, centre, size))


def glossy_image(request, pixels, roughness, centre=PANEL_CENTRE, size=PANEL_SIZE):
    """What these pixels of a white GGX floor show of an upright panel of radiance 1, integrated over its area."""
    x, y = optics.pixel_centres(28, 40)
    patches = (centre + np.dstack([x, y, 0 * x]) * size / 2).reshape(-1, 3)
    offsets = patches - floor_reflections(request)[0][pixels][:, None]
    light, view = optics.unit(offsets), -optics.camera_rays(request)[1][pixels][:, None]
    solid_angles = size[0] * size[1] / len(patches) * abs(light[..., 2]) / optics.length(offsets) ** 2
    return (optics.ggx(optics.UP, view, light, roughness, 1)[..., 0] * light[..., 1] * solid_angles).sum(1)


def pixel_means(request, value, steps=6):
    """The mean over each pixel's area of `value(origins, directions)`, which gives one number a ray."""
    width, height = request["output"]["width"], request["output"]["height"]
    fine = changed(request, {"/output/width": width * steps, "/output/height": height * steps})
    return value(*optics.camera_rays(fine)).reshape(height, steps, width, steps).mean((1, 3))


@dataclasses.dataclass
class Result:
    """`result[NAME]` is an image's first three channels."""

    files: dict
    stats: dict

    def channels(self, name):
        return images.decode(self.files[name])

    def __getitem__(self, name):
        return self.channels(name)[..., :3]

    def mask(self, name):
        """The pixels that show an object. Needs the object_id image, as EXR."""
        number, = (int(key) for key, value in self.stats["object_ids"].items() if value == name)
        return self["object_id"][..., 0] == number

    @property
    def passes(self):
        return {entry["name"]: entry for entry in self.stats["passes"]}


def send(daemon, request):
    answer = daemon.render(request)
    return Result({name: base64.b64decode(text) for name, text in answer["images"].items()}, answer["stats"])


def render(daemon, request, *names, format="exr"):
    """Renders the named images, or `color`. No float may be NaN or infinite, whatever else the test is about."""
    result = send(daemon, changed(request, {"/output/images": list(names or ["color"]), "/output/format": format}))
    for name in result.files:
        assert np.isfinite(result.channels(name)).all(), name
    return result


def color(daemon, request):
    """The picture in linear light."""
    return render(daemon, request)["color"]
