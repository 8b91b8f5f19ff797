// The surface at a point of a triangle. MAPS adds material maps and vertex colours.
#ifndef LIB_MATERIALS
#define LIB_MATERIALS

#include "gpu_scene/geometry.glsl"

const float UNLIT = 1.0, SPECULAR_GLOSSINESS = 2.0;

// A material's factors, or the same times its maps.
struct Look {
    vec4 color;
    vec3 emission;
    float cutoff;
    float roughness, metallic, transmission, workflow;
    vec4 specular; // F0, and the weight of all of it
    vec2 coat;     // its amount and roughness
    float occlusion;
    ivec2 maps;
};

Look look_fetch(int material)
{
    int at = material * MATERIAL_STRIDE;
    vec4 glow = texelFetch(material_table, at + 1), finish = texelFetch(material_table, at + 2);
    vec4 rest = texelFetch(material_table, at + 4);
    return Look(texelFetch(material_table, at), glow.rgb, glow.a, finish.x, finish.y, finish.z, finish.w,
                texelFetch(material_table, at + 3), rest.xy, 1.0, ivec2(rest.zw));
}

float look_alpha(Look look)
{
    return look.cutoff >= 0.0 ? step(look.cutoff, look.color.a) : look.color.a;
}

void look_apply(inout Look look, Map map, vec4 texel)
{
    int slot = map.slot;
    look.color *= slot == MAP_BASE_COLOR ? texel : vec4(1.0);
    look.emission *= slot == MAP_EMISSIVE ? texel.rgb : vec3(1.0);
    look.specular.rgb *= slot == MAP_SPECULAR_COLOR ? texel.rgb : vec3(1.0);
    if (slot == MAP_SPECULAR_COLOR && look.workflow == SPECULAR_GLOSSINESS)
        look.roughness = 1.0 - (1.0 - look.roughness) * texel.a;
    look.roughness *= slot == MAP_METALLIC_ROUGHNESS ? texel.g : 1.0;
    look.metallic *= slot == MAP_METALLIC_ROUGHNESS ? texel.b : 1.0;
    look.occlusion = slot == MAP_OCCLUSION ? mix(1.0, texel.r, map.strength) : look.occlusion;
    look.specular.a *= slot == MAP_SPECULAR ? texel.a : 1.0;
    look.transmission *= slot == MAP_TRANSMISSION ? texel.r : 1.0;
    look.coat *= vec2(slot == MAP_CLEARCOAT ? texel.r : 1.0, slot == MAP_CLEARCOAT_ROUGHNESS ? texel.g : 1.0);
}

// Diffuse and specular colours are a dielectric whose F0 is free.
Material look_material(Look look)
{
    bool lit = look.workflow != UNLIT;
    float weight = lit ? look.specular.a : 0.0;
    return Material(min(look.color.rgb, 1.0), look.roughness, lit ? look.metallic : 0.0,
                    min(look.specular.rgb, 1.0) * weight, weight, look.transmission, lit);
}

// Turns a normal by a normal map's texel. A two-channel map has no Z, so it is rebuilt.
vec3 normal_mapped(Triangle t, Corners c, vec3 weights, vec3 normal, Map map, vec4 texel)
{
    vec2 a = map_place(map, c.uvs[1] - c.uvs[0], 0.0), b = map_place(map, c.uvs[2] - c.uvs[0], 0.0);
    float turn = a.x * b.y - a.y * b.x < 0.0 ? -1.0 : 1.0;
    vec4 given = c.tangents * weights;
    bool derived = given.xyz == vec3(0.0);
    vec3 right = derived ? (t.edge_1 * b.y - t.edge_2 * a.y) * turn : t.axes * given.xyz;
    right = unit(right - normal * dot(normal, right));
    // glTF's v runs down the picture, and a normal map's green up.
    vec3 up = cross(normal, right), rising = (t.edge_1 * b.x - t.edge_2 * a.x) * turn;
    up *= (derived ? dot(up, rising) : given.w * t.handedness) < 0.0 ? -1.0 : 1.0;
    vec2 tilt = texel.xy * 2.0 - 1.0;
    float rise = texel.z > 0.5 ? texel.z * 2.0 - 1.0 : sqrt(max(1.0 - dot(tilt, tilt), 1e-4));
    return unit((right * tilt.x + up * tilt.y) * map.strength + normal * rise);
}

// At an outline, or in a deep groove, a normal can point away from the viewer.
vec3 normal_seen(vec3 normal, vec3 view)
{
    return normalize(normal + view * max(1e-3 - dot(normal, view), 0.0));
}

const int WITHOUT_RELIEF = 0, WITH_RELIEF = 1, CLEARCOAT = 2;

// `pixel` holds the two sides of the pixel, in the triangle's plane. The caller sets the footprint.
Surface triangle_surface(Triangle t, vec2 weights, vec3 view, mat2x3 pixel, int wanted)
{
    Surface s;
    s.position = t.corner + weights.x * t.edge_1 + weights.y * t.edge_2;
    s.footprint = 0.0;
    s.face = t.face == vec3(0.0) ? view : dot(t.face, view) < 0.0 ? -t.face : t.face;
    vec3 blend = vec3(1.0 - weights.x - weights.y, weights), normal = unit(t.normals * blend);
    normal = normal != vec3(0.0) ? normal : t.face != vec3(0.0) ? t.face * t.handedness : view;
    float side = dot(normal, s.face) < 0.0 ? -1.0 : 1.0;
    s.smooth_normal = normal_seen(normal * side, view);

    Look look = look_fetch(int(t.instance.y));
#ifdef MAPS
    Corners c = triangle_corners(t);
    mat2x4 uv_edges = mat2x4(c.uvs[1] - c.uvs[0], c.uvs[2] - c.uvs[0]);
    vec4 along = uv_edges * triangle_weights(t, pixel[0]), across = uv_edges * triangle_weights(t, pixel[1]);
    vec4 sets = c.uvs * blend, relief = vec4(0.0);
    int relief_slot = wanted == WITH_RELIEF ? MAP_NORMAL : wanted == CLEARCOAT ? MAP_CLEARCOAT_NORMAL : -1, relief_row = -1;
    look.color *= clamp(c.colors * blend, 0.0, 1.0);
    for (int row = look.maps.x; row < look.maps.x + look.maps.y * MAP_STRIDE; row += MAP_STRIDE) {
        Map map = map_fetch(row);
        vec4 texel = map_read(map, sets, along, across);
        look_apply(look, map, texel);
        relief = map.slot == relief_slot ? texel : relief;
        relief_row = map.slot == relief_slot ? row : relief_row;
    }
    normal = relief_row >= 0 ? normal_mapped(t, c, blend, normal, map_fetch(relief_row), relief) : normal;
#endif
    s.normal = normal_seen(normal * side, view);
    s.material = look_material(look);
    s.alpha = look_alpha(look);
    s.emission = s.material.lit ? look.emission : look.color.rgb;
    s.occlusion = look.occlusion;
    // A clearcoat is shaded as a sheet of clear glass over the rest.
    if (wanted == CLEARCOAT) {
        s.material = Material(vec3(1.0), look.coat.y, 0.0, vec3(DIELECTRIC_F0), 1.0, 1.0, true);
        s.alpha = look.coat.x;
        s.emission = vec3(0.0);
    }
    s.flags = t.instance.z | (traced_share(s.material) > 0.0 ? TRACED : 0u);
    s.object_id = t.instance.w;
    s.screen_strengths = texelFetch(material_table, int(t.instance.y) * MATERIAL_STRIDE + 5).xy;
    return s;
}

#endif
