// Draws the way in which a path leaves a vertex. Wide lobes follow the guide, or head for what stands near a lamp; the rest
// is bsdf_sample()'s.
//
// The weights of multiple importance sampling need only sum to 1, so a sample's `pdf` stays that of the BSDF.

#include "lighting/guide.glsl"
#include "pathtrace/next_event.glsl"

// From this alpha on, the GGX lobe is sampled together with the diffuse one.
bool gloss_is_wide(Bsdf b)
{
    return b.alpha > 0.45;
}

// A surface is lit by the inverse square of its distance from a lamp, and so at most by that of the angle between them as a
// vertex sees it. Directions about a lamp are drawn with that density, in terms of 1 - cos(angle), between these ends.
const float FOCUS_CORE = 0.00125, FOCUS_RIM = 0.18;
const float FOCUS_CHANCE = 0.25;

// Toward what stands near one of the two strongest lamps.
vec3 focus_draw(vec2 random)
{
    int second = guide_split(vec2(lamps[0].w + TINY, lamps[1].w), random.y);
    float drop = FOCUS_CORE * (exp2(random.x * log2(1.0 + FOCUS_RIM / FOCUS_CORE)) - 1.0);
    return axes_about((second == 1 ? lamps[1] : lamps[0]).xyz) * vec3(on_circle(random.y) * sqrt(max(drop * (2.0 - drop), 0.0)), 1.0 - drop);
}

float focus_pdf(vec3 direction)
{
    vec2 drops = 1.0 - vec2(dot(direction, lamps[0].xyz), dot(direction, lamps[1].xyz)), worths = vec2(lamps[0].w, lamps[1].w);
    return dot(worths / max(worths.x + worths.y, TINY), step(drops, vec2(FOCUS_RIM)) / (drops + FOCUS_CORE)) / (2.0 * PI * log(1.0 + FOCUS_RIM / FOCUS_CORE));
}

struct Scattering {
    BsdfSample drawn;
    bool wide;       // it is of a wide lobe, and the rest applies
    int bin;         // of the guide
    float sky_share; // that add_window() leaves to it
};

// `favour` is how much more often a direction is drawn than by the cosine.
Scattering scattering_draw(Sample s, Vertex v, GuideCell cell, float choice)
{
    vec2 random = sample_random(s, FOR_LOBE);
    bool both = gloss_is_wide(v.bsdf);
    float chance = v.bsdf.chances.x + (both ? v.bsdf.chances.y : 0.0);
    BsdfSample drawn = bsdf_sample(v.bsdf, random);
    bool wide = drawn.lobe == LOBE_DIFFUSE || (both && drawn.lobe == LOBE_SPECULAR);
    random.x = min(random.x / max(chance, TINY), 0.9999999);

#ifdef LAMPS
    float focus = lamps[0].w > 0.0 ? FOCUS_CHANCE : 0.0;
    GuideSample guided = guide_draw(cell, TREE_OF_PATHS, vec2(max(random.x - focus, 0.0) / (1.0 - focus), random.y));
    vec3 direction = random.x < focus ? focus_draw(vec2(random.x / focus, random.y)) : guide_direction(cell, guided.point);
    ivec2 bin = guide_bin(cell, direction);
    float favour = mix(guide_density(cell, TREE_OF_PATHS, bin), focus_pdf(direction) * PI / max(dot(direction, v.bsdf.normal), 1e-6), focus);
#else
    GuideSample guided = guide_draw(cell, TREE_OF_PATHS, random);
    vec3 direction = guide_direction(cell, guided.point);
    ivec2 bin = guided.bin;
    float favour = guided.density;
#endif
    BsdfValue f = bsdf_evaluate(v.bsdf, direction);

    // The path stands for one lobe, which is chosen by its light in that direction.
    vec3 diffuse = max(f.diffuse, 0.0) * v.surface.occlusion, specular = both ? f.specular : vec3(0.0);
    float gloss = greatest(specular) / max(greatest(specular) + greatest(diffuse), TINY);
    bool glossy = choice < gloss;
    vec3 weight = (glossy ? specular : diffuse) * (f.cosine > 0.0 ? PI / max((glossy ? gloss : 1.0 - gloss) * chance * favour, TINY) : 0.0);
    if (wide)
        drawn = BsdfSample(direction, weight, glossy ? f.pdfs.y : f.pdfs.x, glossy ? LOBE_SPECULAR : LOBE_DIFFUSE);
    bool shared_sky = wide && cell.window && dot(direction, v.surface.face) > GRAZING;
    return Scattering(drawn, wide, cell.row * GUIDE_BINS + (bin.y << GUIDE_LEVELS) + bin.x,
                      shared_sky ? window_path_share(guide_density(cell, TREE_OF_SKY, bin)) : 1.0);
}
