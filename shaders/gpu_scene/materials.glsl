// The surface at a point of a triangle. MAPS adds material maps and vertex colours.

#include "gpu_scene/geometry.glsl"

MaterialRow material_fetch(int index)
{
    return material_read(material_table, index * ROW_TEXELS(MATERIAL_ROW));
}

// The alpha of its base colour at a point, before any cutoff.
float material_coverage(MaterialRow row, float vertex_alpha, vec4 sets, vec4 along, vec4 across)
{
    Map map = map_fetch(row, 0);
    float mapped = map_read(map, sets, along, across).a;
    return row.base_color.a * (vertex_alpha * (row.map_count > 0 && map.slot == MAP_BASE_COLOR ? mapped : 1.0));
}

// The directions in which a map runs right and up, about a normal. A mesh with neither tangents nor UVs has none.
mat2x3 tangent_frame(Triangle t, Corners c, vec3 weights, vec3 normal, vec2 a, vec2 b)
{
    float turn = a.x * b.y - a.y * b.x < 0.0 ? -1.0 : 1.0;
    vec4 given = c.tangents * weights;
    bool derived = given.xyz == vec3(0.0);
    vec3 right = derived ? (t.edge_1 * b.y - t.edge_2 * a.y) * turn : t.axes * given.xyz;
    right = unit(right - normal * dot(normal, right));
    // glTF's v runs down the picture, and a normal map's green up.
    vec3 up = cross(normal, right), rising = (t.edge_1 * b.x - t.edge_2 * a.x) * turn;
    return mat2x3(right, (derived ? dot(up, rising) : given.w * t.handedness) < 0.0 ? -up : up);
}

// Turns a normal by a normal map's texel. A two-channel map has no Z, so it is rebuilt.
vec3 normal_mapped(Triangle t, Corners c, vec3 weights, vec3 normal, Map map, vec4 texel)
{
    mat2x3 frame = tangent_frame(t, c, weights, normal, map_place(map, c.uvs[1] - c.uvs[0], 0.0), map_place(map, c.uvs[2] - c.uvs[0], 0.0));
    vec2 tilt = texel.xy * 2.0 - 1.0;
    float rise = texel.z > 0.5 ? texel.z * 2.0 - 1.0 : sqrt(max(1.0 - dot(tilt, tilt), 1e-4));
    return unit(frame * tilt * map.strength + normal * rise);
}

// Where anisotropy stretches the highlight. `heading` is its map's direction.
vec3 anisotropy_tangent(Triangle t, vec3 weights, vec3 normal, vec2 heading, float degrees)
{
    Corners c = triangle_corners(t);
    mat2x3 frame = tangent_frame(t, c, weights, normal, (c.uvs[1] - c.uvs[0]).xy, (c.uvs[2] - c.uvs[0]).xy);
    vec2 turn = on_circle(degrees / 360.0);
    vec3 tangent = unit(frame * (mat2(turn, -turn.y, turn.x) * heading));
    return tangent != vec3(0.0) ? tangent : axes_about(normal)[0];
}

// At an outline, or in a deep groove, a normal can point away from the viewer.
vec3 normal_seen(vec3 normal, vec3 view)
{
    return normalize(normal + view * max(1e-3 - dot(normal, view), 0.0));
}

// Lifts a point to the tangent planes of the corners that it lies under, and blends them (Hanika 2021).
float triangle_bulge(Triangle t, vec3 blend, vec3 face, float side)
{
    vec3 offset = blend.y * t.edge_1 + blend.z * t.edge_2;
    mat3 normals = mat3(unit(t.normals[0]), unit(t.normals[1]), unit(t.normals[2])) * side;
    vec3 depths = -vec3(dot(offset, normals[0]), dot(offset - t.edge_1, normals[1]), dot(offset - t.edge_2, normals[2]));
    return max(dot(blend, max(depths, 0.0) * (face * normals)), 0.0);
}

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
    s.bulge = triangle_bulge(t, blend, s.face, side);
    s.smooth_normal = normal_seen(normal * side, view);

    MaterialRow row = material_fetch(t.instance.material);
    s.occlusion = 1.0;
    float eta = material_eta(row);
    vec2 heading = vec2(1.0, 0.0);
    vec3 unmapped = normal;
#ifdef MAPS
    Corners c = triangle_corners(t);
    mat2x4 uv_edges = mat2x4(c.uvs[1] - c.uvs[0], c.uvs[2] - c.uvs[0]);
    vec4 along = uv_edges * triangle_weights(t, pixel[0]), across = uv_edges * triangle_weights(t, pixel[1]);
    vec4 sets = c.uvs * blend, normal_texel = vec4(0.0);
    int normal_slot = wanted == LAYER_BASE ? MAP_NORMAL : wanted == LAYER_CLEARCOAT ? MAP_CLEARCOAT_NORMAL : -1, normal_map = -1;
    // The rasteriser or the ray that found a cut-out has tested its alpha, and a filtered one must not overrule that.
    float tested = pixel[0] != vec3(0.0) && wanted != LAYER_EMITTER ? max(row.alpha_cutoff, 0.0) : 0.0;
    row.alpha_cutoff -= tested;
    row.base_color *= clamp(c.colors * blend, 0.0, 1.0);
    for (int i = 0; i < row.map_count; i++) {
        Map map = map_fetch(row, i);
        vec4 texel = map_filter(map, sets, along, across, map.slot == MAP_BASE_COLOR ? tested : 0.0);
        material_apply(row, map.slot, texel);
        s.occlusion = map.slot == MAP_OCCLUSION ? mix(1.0, texel.r, map.strength) : s.occlusion;
        heading = map.slot == MAP_ANISOTROPY ? texel.rg * 2.0 - 1.0 : heading;
        normal_texel = map.slot == normal_slot ? texel : normal_texel;
        normal_map = map.slot == normal_slot ? i : normal_map;
    }
    normal = normal_map >= 0 ? normal_mapped(t, c, blend, normal, map_fetch(row, normal_map), normal_texel) : normal;
#endif
    s.normal = normal_seen(normal * side, view);
    s.material = material_of(row);
    s.material.eta = eta;
#ifdef LOBES
    material_add_lobes(s.material, row, s.normal, anisotropy_tangent(t, blend, unmapped, heading, row.anisotropy_rotation), view, wanted == LAYER_BASE);
#endif
    s.alpha = material_alpha(row);
    s.emission = s.material.lit ? row.emissive : row.base_color.rgb;
    // A clearcoat is shaded as a sheet of clear glass over the rest.
    if (wanted == LAYER_CLEARCOAT) {
        s.material = material_clear(row.clearcoat_roughness);
        s.alpha = row.clearcoat;
        s.emission = vec3(0.0);
    }
    s.flags = t.instance.flags;
    s.object_id = t.instance.object_id;
    s.screen_strengths = vec2(row.screen_specular, row.screen_diffuse);
    return s;
}
