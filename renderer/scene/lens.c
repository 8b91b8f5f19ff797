#include "scene/lens.h"

/* A camera with no target before it focuses on the middle of what it sees. */
static float focus_of(const camera_spec *spec, const camera *eye)
{
    if (spec->focus_distance.given)
        return (float)spec->focus_distance.value;
    return eye->focus_distance > 0 ? eye->focus_distance : 0.5F * (eye->near + eye->far);
}

void lens_fit(const camera_spec *spec, const scene *world, camera *eye)
{
    eye->aperture = (float)spec->aperture;
    eye->focus_distance = focus_of(spec, eye);
    eye->panorama = spec->projection == PROJECTION_EQUIRECTANGULAR;
    if (!eye->panorama)
        return;
    float farthest = 0;
    for (int corner = 0; corner < 8 && !bounds_is_empty(world->box); corner++)
        farthest = fmaxf(farthest, glms_vec3_distance(bounds_corner(world->box, corner), eye->position));
    /* In radians, so that a pixel's width follows from them as in any other view. */
    *eye = (camera){.position = eye->position,
                    .right = eye->right,
                    .up = eye->up,
                    .forward = eye->forward,
                    .half_width = GLM_PIf,
                    .half_height = GLM_PI_2f,
                    .far = farthest > 0 ? 1.01F * farthest : 1,
                    .focus_distance = 1,
                    .panorama = true};
    eye->near = 1e-6F * eye->far;
}
