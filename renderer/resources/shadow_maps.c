#include "resources/shadow_maps.h"

#include <stdio.h>

macro_list lighting_macros(const light_list *lights, const shadow_maps *shadows)
{
    /* For a few lights, skipping the shadow maps does not repay compiling another program. */
    bool culled = lights->grid.level_count > 0, unshadowed = culled && !lights->any_shadowed;
    const char *spared = !culled && lights->count == 0 ? "NO_LIGHTS" : "";
    macro_list list;
    snprintf(list.text, sizeof list.text, "%s,%s,%s,%s,%s", lights->any_sun ? "SUNS" : "",
             shadows->translucent ? "TRANSLUCENT_SHADOWS" : "", lights->any_box ? "BOXES" : "", culled ? "CULLED" : "",
             unshadowed ? "UNSHADOWED" : spared);
    return list;
}

void shadow_maps_bind(gpu *g, const shadow_maps *shadows, int taps, int index, int count, uint32_t frame)
{
    uniform_texture(g, "shadow_table", shadows->table);
    uniform_texture(g, "shadow_atlas", shadows->atlas);
    uniform_texture(g, "translucent_depth", shadows->translucent_depth);
    uniform_texture(g, "translucent_transmittance", shadows->translucent_transmittance);
    uniform_number(g, "shadow_taps", taps);
    uniform_number(g, "first_shadow_turn", fmod((double)frame * count * 0.9170, 2 * M_PI));
    uniform_pair(g, "shadow_frame", index, count);
}
