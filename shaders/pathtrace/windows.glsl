// The sky through a window, which few rays of a room would find. The guide stands in for a light portal.

#include "pathtrace/scatter.glsl"

// Queues a shadow ray toward where the guide has seen the sky. It takes a part of what the path's own ray would get.
void add_window(Sample s, Vertex v, GuideCell cell)
{
    GuideSample drawn = guide_draw(cell, TREE_OF_SKY, sample_random(s, FOR_WINDOW));
    vec3 direction = guide_direction(cell, drawn.point);
    SkyLight sky = sky_light(direction);
    BsdfValue f = bsdf_evaluate(v.bsdf, direction);
    vec3 diffuse = max(f.diffuse, 0.0) * sky.diffuse * (v.surface.occlusion * sky_path_share(f.pdfs.x, sky.density, false));
    vec3 specular = gloss_is_wide(v.bsdf) ? f.specular * sky.specular * sky_path_share(f.pdfs.y, sky.density, true) : vec3(0.0);
    vec3 scale = s.path.throughput * (PI * (1.0 - window_path_share(drawn.density)) / drawn.density);
    if (cell.window && dot(direction, v.surface.face) > GRAZING)
        shadow_ray_queue(QUEUE_WINDOWS, s.slot, ShadowRay(vertex_origin(v), direction, HUGE, ENDS_AT_REFRACTORS, (diffuse + specular) * scale,
                                                          (diffuse * v.bsdf.diffuse_gloss + specular) * scale, s.bounce, s.path.traits));
}
