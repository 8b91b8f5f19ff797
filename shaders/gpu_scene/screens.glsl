// Screens: where a ray meets one, and what it shows there. renderer/gpu_scene/screens.c fills the tables.
//
// A G-buffer holds a screen as a black surface. Its picture is only ever read from here, so no tier counts it again.

#include "lib/gbuffer.glsl"
#include "lib/table.glsl"

ROW(ScreenRow, screen_read, SCREEN_ROW)
ROW(ScreenLevel, screen_level_read, LEVEL_ROW)

uniform usamplerBuffer screen_table; // the screens; then the levels of their pictures
TABLE_RGB(samplerBuffer, vec3, float, screen_texels)
uniform int screen_count;
uniform uint first_screen_id;

struct Screen {
    ScreenRow row;
    mat3 axes;      // right, up, and the way that it shines
    vec2 half_size; // of its picture
};

Screen screen_fetch(int index)
{
    ScreenRow row = screen_read(screen_table, index * ROW_TEXELS(SCREEN_ROW));
    return Screen(row, mat3(row.right, row.up, cross(row.right, row.up)), vec2(row.half_width, row.half_height));
}

// A point in the screen's own axes.
vec3 screen_local(Screen screen, vec3 point)
{
    return (point - screen.row.centre) * screen.axes;
}

vec3 level_read(int level, vec2 uv)
{
    ScreenLevel stored = screen_level_read(screen_table, level);
    ivec3 row = ivec3(stored.first, stored.width, stored.height);
    vec2 at = clamp(uv * vec2(row.yz) - 0.5, vec2(0.0), vec2(row.yz - 1)), blend = fract(at);
    ivec2 low = ivec2(at), step = min(low + 1, row.yz - 1) - low;
    int top = row.x + low.y * row.y + low.x, bottom = top + step.y * row.y;
    return mix(mix(screen_texels_at(top), screen_texels_at(top + step.x), blend.x),
               mix(screen_texels_at(bottom), screen_texels_at(bottom + step.x), blend.x), blend.y);
}

// The picture at a place in the screen's own axes, averaged over about `area` square metres.
vec3 screen_picture(Screen screen, vec2 place, float area)
{
    vec2 uv = 0.5 + vec2(0.5, -0.5) * place / screen.half_size;
    ScreenLevel finest = screen_level_read(screen_table, screen.row.first_level);
    vec2 texels = vec2(finest.width, finest.height) / (2.0 * screen.half_size);
    float level = clamp(0.5 * log2(max(area * texels.x * texels.y, 1.0)), 0.0, float(screen.row.level_count - 1));
    int finer = screen.row.first_level + int(level);
    return screen.row.intensity * mix(level_read(finer, uv), level_read(finer + int(fract(level) > 0.0), uv), fract(level));
}

bool screen_shows(Screen screen, vec2 place)
{
    return all(lessThanEqual(abs(place), screen.half_size));
}

struct ScreenHit {
    int screen;
    float at; // HUGE for none
    vec2 place;
    float cosine;
};

// The nearest picture that a ray meets from the front.
ScreenHit screens_intersect(vec3 origin, vec3 direction)
{
    ScreenHit nearest = ScreenHit(0, HUGE, vec2(0.0), 1.0);
    for (int i = 0; i < screen_count; i++) {
        Screen screen = screen_fetch(i);
        vec3 from = screen_local(screen, origin), along = direction * screen.axes;
        float at = from.z / max(-along.z, 1e-9);
        vec2 place = from.xy + at * along.xy;
        if (from.z > 0.0 && along.z < 0.0 && at < nearest.at && screen_shows(screen, place))
            nearest = ScreenHit(i, at, place, -along.z);
    }
    return nearest;
}

// What a ray that stands for `solid_angle` sees there.
vec3 screen_radiance(ScreenHit crossing, float solid_angle, float footprint)
{
    float area = (solid_angle * square(min(crossing.at, 1e15)) + square(footprint)) / sqrt(max(crossing.cosine, 0.01));
    return crossing.at < HUGE ? screen_picture(screen_fetch(crossing.screen), crossing.place, area) : vec3(0.0);
}

// No other surface has neither colour nor sheen.
bool is_screen(Packed stored)
{
    return stored.normal.z != 0u && (stored.color.x | stored.color.y & 0xffffu | stored.material.x) == 0u;
}

// The picture, where a view's own surface is the front of a screen. Jittered `frames` need less blur than one.
vec3 screen_glow(Surface s, float frames)
{
    bool own = s.object_id >= first_screen_id && !s.material.refracted; // whose id is its material's
    Screen screen = screen_fetch(own ? int(s.object_id - first_screen_id) : 0);
    vec2 place = screen_local(screen, s.position).xy;
    float cosine = max(dot(s.face, toward_eye(s.position)), 0.01);
    // Rounding must not draw a black line along an edge that has no bar.
    bool shown = screen_shows(screen, place * 0.9999) || screen.half_size == screen.row.region;
    vec3 light = screen_picture(screen, place, square(s.footprint) / (cosine * frames));
    return own && shown && dot(s.face, screen.axes[2]) > 0.0 ? light : vec3(0.0);
}
