#include "techniques/accumulation/sums.h"

void sums_add_weights(gpu *g, const accumulation *sums, texture front_transmittance, int index)
{
    program_use(g, "sum_weights", NULL);
    accumulation_bind(g, sums);
    uniform_texture(g, "front_transmittance", front_transmittance);
    uniform_number(g, "frames", index + 1);
    program_dispatch(g, sums->weights.width, sums->weights.height);
}

void sums_add_unlit(gpu *g, const accumulation *sums, const gbuffer *surfaces)
{
    program_use(g, "sum_unlit", NULL);
    accumulation_bind(g, sums);
    gbuffer_bind(g, surfaces);
    tiles_dispatch(g, &surfaces->shown);
}
