// The light of the sky and of screens that a path's own ray finds. Next-event estimation finds the rest of it.

#include "lighting/light_samples.glsl"
#include "pathtrace/path_state.glsl"
#include "pathtrace/sky_shares.glsl"

// False where add_sky() and add_screens() have counted all of the light, or a catcher shows the background.
bool path_sees_sources(Path p)
{
#ifdef FLAGGED
    return path_is(p, GLOSSY) || !path_is(p, SCATTERED);
#else
    return true;
#endif
}

vec3 sky_met(Path p)
{
    SkyLight sky = sky_light(p.ray.direction);
    bool counts = path_is(p, SCATTERED) && !path_is(p, CAUGHT) && path_sees_sources(p);
    return counts ? (path_is(p, GLOSSY) ? sky.specular : sky.diffuse) * sky_path_share(p.ray.pdf, sky.density, path_is(p, MIRRORED)) : vec3(0.0);
}

// A screen wins over a wall in its own plane.
vec3 screen_met(Path p, float surface_at)
{
    ScreenHit hit = screens_intersect(p.ray.origin, p.ray.direction);
    Screen screen = screen_fetch(hit.screen);
    ScreenSample point = screen_sample_at(screen, screen_view(screen, p.ray.origin - p.travelled * p.ray.direction), hit.place);
    bool counts = hit.at < HUGE && hit.at * NEARLY_THERE <= surface_at && path_sees_sources(p);
    float share = p.ray.pdf < HUGE ? mis_weight(p.ray.pdf * point.solid_angle, 1.0) : 1.0;
    return counts ? screen_picture(screen, hit.place, 0.0) * share : vec3(0.0);
}
