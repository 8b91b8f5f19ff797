#include "techniques/accumulation/sums.h"

void sums_add_weights(gpu *g, const accumulation *sums, texture front_transmittance, int index)
{
    program_use(g, "sum_weights", NULL);
    accumulation_bind(g, sums);
    uniform_texture(g, "front_transmittance", front_transmittance);
    uniform_number(g, "frames", index + 1);
    program_dispatch(g, sums->weights.width, sums->weights.height);
}
