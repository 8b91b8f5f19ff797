#version 450
// variants: STORAGE_TABLES MAPS SCREENS EMITTERS SUNS TRANSLUCENT_SHADOWS BOXES CULLED TRANSLUCENT SHADOW_RAYS BVH_NEEDS=7 LOBES GLASS TINTS REFRACTION
// Traces the paths that fill the irradiance cache, and records their vertices. Each vertex that leaves by its diffuse lobe
// is a sample of its cell, which it enters in the table.

#extension GL_ARB_shader_group_vote : require
#define DIFFUSE
#include "cache/vertices.glsl"
#include "lib/grid.glsl"
#include "lib/view.glsl"
#include "lighting/area_light.glsl"
#include "lighting/emitter_uv.glsl"
#include "resources/world_path.glsl"

uniform float near;
uniform writeonly uimage2D out_vertices;

vec2 path_random(ivec2 cell, int depth, uint purpose)
{
    return sobol(z_order(cell & 255), hash(ray_seed) + uint(cell.x >> 8 | cell.y >> 8 << 4) * 64u + uint(depth) * 4u + purpose << 2);
}

Path path_begin(ivec2 cell)
{
    vec2 at = vec2(cell) + path_random(cell, CACHE_PATH_VERTICES, 0u);
    vec3 direction = view_direction(at), origin = view_origin(at) + near * direction;
    int number = cell.y * size.x + cell.x;
    vec2 random = sobol(uint(number / cache_eye_count), uint(number % cache_eye_count));
    if (baking) {
        origin = cache_eyes_at(number % cache_eye_count).xyz;
        direction = vec3(on_circle(random.y) * 2.0 * sqrt(random.x * (1.0 - random.x)), 1.0 - 2.0 * random.x);
    }
    return path_along(Ray(origin, normalize(direction), HUGE, 1e-4, 0.0, 0.0), baking ? SCATTERED : 0u);
}

// Their irradiance over pi, from one shadow ray.
vec3 area_light(Vertex v, ivec2 cell, int depth)
{
    vec3 light = vec3(0.0);
#if defined(EMITTERS) || defined(SCREENS)
    v.bsdf = bsdf_diffuse_only(v.surface.normal);
    Reservoir r = reservoir_begin(path_random(cell, depth, 2u).y);
#ifdef EMITTERS
    add_emitters(r, v, path_random(cell, depth, 3u), 1.0);
#endif
#ifdef SCREENS
    float strength = mix(v.surface.screen_strengths.y, v.surface.screen_strengths.x, v.surface.material.metallic);
    add_screens_diffuse(r, v, path_random(cell, depth, 3u), 16.0, strength);
    for (int i = 0; i < screen_count; i++)
        light += emitter_uv_light(screen_fetch(i), v.surface) * strength;
#endif
    light += reservoir_trace(r, v, v.distance < HUGE, baking).rgb;
#endif
    return light;
}

void main()
{
    ivec2 cell;
    if (!grid_pixel(cell))
        return;
    Path p = path_begin(cell);
    int depth = 0;
    bool alive = true;
    do {
        bool last = depth + 1 == CACHE_PATH_VERTICES;
        float choice = path_random(cell, depth, 2u).x;
        Arrival a = path_arrive(p, last, fract(choice * 5.0));
        vec3 tint = p.throughput;
        arrival_shade(a, p, true, choice);
        Vertex v = a.vertex;
        Surface s = v.surface;
        bool missed = v.distance >= HUGE;
        v.bsdf.diffuse *= s.occlusion;
        float width = cache_cell_width(s.position), mirrored = cache_mirrored_width(p.ray.origin, v.distance);
        width = path_is(p, GLOSSY) && !path_is(p, DIFFUSED) && !baking && mirrored > 1.5 * width ? mirrored : width;
        PathVertex made = PathVertex(missed ? sky_for(p.ray) : a.light, missed ? vec3(0.0) : v.bsdf.diffuse, vec3(0.0), a.irradiance,
                                     missed ? 0u : cache_key(s.position, s.face, width), LEAVES_NOT);

        // However dark a surface is, rays will ask for its irradiance.
        v.bsdf.diffuse += 1e-4 * s.alpha;
        bsdf_weigh(v.bsdf, 1.0);
        BsdfSample b = path_leave(p, v, path_random(cell, depth, 1u), rays_pooled());
        bool diffuse = b.lobe == LOBE_DIFFUSE;
        made.albedo = missed || last ? made.albedo : diffuse ? b.weight * made.albedo / v.bsdf.diffuse : vec3(0.0);
        v.distance = diffuse && !last ? v.distance : HUGE;
        made.onward = diffuse ? area_light(v, cell, depth) : b.weight * tint;
        made.light *= tint;
        made.albedo *= tint;
        made.leaves = missed || last || greatest(b.weight) <= 0.0 ? LEAVES_NOT : diffuse ? LEAVES_DIFFUSELY : LEAVES_OTHERWISE;
        p.ray.pdf = diffuse ? max(dot(p.ray.direction, s.normal), 0.0) / PI : p.ray.pdf;
        cache_insert(alive && made.leaves == LEAVES_DIFFUSELY ? made.key : 0u);
        if (alive)
            for (int i = 0; i < CACHE_VERTEX_TEXELS; i++)
                imageStore(out_vertices, vertex_texel(cell, depth, i), vertex_pack(made, i));
        alive = alive && made.leaves != LEAVES_NOT;
        p.throughput = vec3(alive);
    } while (++depth < CACHE_PATH_VERTICES && anyInvocationARB(alive));
}
