"""Geometry and light in closed form: where the tests' expected values come from. Vectors lie along the last axis."""

import numpy as np

UP = np.array([0.0, 1, 0])


def dot(a, b):
    return np.sum(np.multiply(a, b), -1)


def length(v):
    return np.linalg.norm(v, axis=-1)


def unit(v):
    return np.divide(v, length(v)[..., None])


def reflect(direction, normal):
    return direction - 2 * dot(direction, normal)[..., None] * normal


def rotation(degrees):
    """The matrix that turns about the fixed X, then Y, then Z axis."""
    (cx, cy, cz), (sx, sy, sz) = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return (np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]]) @ np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
            @ np.array([[1, 0, 0], [0, cx, -sx], [0, sx, cx]]))


def pixel_centres(width, height):
    """Normalised device x and y of each pixel, top row first."""
    return np.meshgrid((np.arange(width) + 0.5) / width * 2 - 1, 1 - (np.arange(height) + 0.5) / height * 2)


def camera_rays(request):
    """Origins and unit directions through the pixel centres."""
    camera, width, height = request["scene"]["camera"], request["output"]["width"], request["output"]["height"]
    eye = np.array(camera["position"], float)
    forward = unit(camera["target"] - eye)
    right = unit(np.cross(forward, camera.get("up", UP)))
    x, y = pixel_centres(width, height)
    offset = x[..., None] * right * width / height + y[..., None] * np.cross(right, forward)
    if "orthographic_height" in camera:
        return eye + offset * camera["orthographic_height"] / 2, np.broadcast_to(forward, offset.shape)
    return np.broadcast_to(eye, offset.shape), unit(forward + offset * np.tan(np.radians(camera.get("fov", 45)) / 2))


# The hit_ functions give the point where each ray first meets the shape, and NaN for a miss.

def _advance(origin, direction, distance):
    return origin + direction * np.where(distance > 0, distance, np.nan)[..., None]


def hits(points):
    return ~np.isnan(points[..., 0])


@np.errstate(divide="ignore", invalid="ignore")
def hit_floor(origin, direction):
    return _advance(origin, direction, -origin[..., 1] / direction[..., 1])


@np.errstate(invalid="ignore")
def hit_ball(origin, direction, centre, radius):
    offset = origin - np.array(centre)
    along = dot(offset, direction)
    return _advance(origin, direction, -along - np.sqrt(along ** 2 - dot(offset, offset) + radius ** 2))


@np.errstate(divide="ignore", invalid="ignore")
def hit_box(origin, direction, centre, size):
    """From inside, the point where the ray leaves. A side may be 0, for a rectangle."""
    ends = [(centre + sign * np.array(size) / 2 - origin) / direction for sign in (-1, 1)]
    enter, leave = np.minimum(*ends).max(-1), np.maximum(*ends).min(-1)
    return _advance(origin, direction, np.where(enter <= leave, np.where(enter > 0, enter, leave), np.nan))


def schlick(f0, cosine):
    f0 = np.asarray(f0, float)
    return f0 + (1 - f0) * (1 - np.asarray(cosine)[..., None]) ** 5


def ggx(normal, view, light, roughness, f0):
    """The single-scattering BRDF: GGX, height-correlated Smith (Heitz 2014) and Schlick's Fresnel term."""
    alpha2, half = roughness ** 4, unit(view + light)
    n_v, n_l = dot(normal, view), dot(normal, light)
    distribution = alpha2 / (np.pi * (dot(normal, half) ** 2 * (alpha2 - 1) + 1) ** 2)
    visibility = 0.5 / (n_l * np.sqrt(n_v ** 2 * (1 - alpha2) + alpha2)
                        + n_v * np.sqrt(n_l ** 2 * (1 - alpha2) + alpha2))
    return (distribution * visibility)[..., None] * schlick(f0, dot(view, half))


def map_directions(width, height):
    """The direction of each texel of an equirectangular map: +Y at the top, +X at the centre."""
    x, y = pixel_centres(width, height)
    azimuth, elevation = x * np.pi, y * np.pi / 2
    return np.dstack([np.cos(elevation) * np.cos(azimuth), np.sin(elevation), np.cos(elevation) * np.sin(azimuth)])


def map_solid_angles(width, height):
    bands = -np.diff(np.cos(np.linspace(0, np.pi, height + 1)))
    return np.repeat(bands[:, None], width, 1) * 2 * np.pi / width


def ggx_albedo(cos_view, roughness, f0):
    """The share of light that `ggx` reflects, by quadrature. Good for a roughness of 0.3 or more."""
    lights, areas = map_directions(512, 256)[:128], map_solid_angles(512, 256)[:128]
    view = np.array([np.sqrt(1 - cos_view ** 2), cos_view, 0])
    return (ggx(UP, view, lights, roughness, f0) * (lights[..., 1] * areas)[..., None]).sum((0, 1))


def matte_albedo(base, cos_view=0.7):
    """What a non-metal of roughness 1 reflects in all: its specular layer, and the base's share of the rest."""
    layer = ggx_albedo(cos_view, 1, 0.04)[0]
    return layer + (1 - layer) * np.asarray(base)


def form_factor(points, normal, corners):
    """The share of a matte surface's view that a polygon above its horizon fills, by Lambert's formula."""
    rays = unit(np.array(corners) - points[..., None, :])
    following = np.roll(rays, -1, -2)
    return abs((np.arccos(dot(rays, following)) * dot(unit(np.cross(rays, following)), normal)).sum(-1)) / (2 * np.pi)
