#include "pipeline/buckets.h"

#include <sys/param.h>

enum { MOST_WHOLE_PIXELS = 2560 * 1440, BUCKET_SIDE = 768, WIDEST_MARGIN = 192 };

bucket_grid buckets_plan(const view *v, const mirror_list *mirrors, int reach)
{
    if ((size_t)v->width * v->height <= MOST_WHOLE_PIXELS || v->camera.panorama)
        return (bucket_grid){1, 1, v->width, v->height, 0};
    float margin = (float)reach;
    for (int i = 0; i < mirrors->count; i++)
        margin = fmaxf(margin, view_mirror_margin(v, &mirrors->all[i]));
    bucket_grid grid = {(v->width - 1) / BUCKET_SIDE + 1, (v->height - 1) / BUCKET_SIDE + 1,
                        .margin = (int)fminf(margin, WIDEST_MARGIN)};
    grid.width = MIN((v->width - 1) / grid.columns + 1 + 2 * grid.margin, v->width);
    grid.height = MIN((v->height - 1) / grid.rows + 1 + 2 * grid.margin, v->height);
    return grid;
}

/* All have one size, so that they share their textures: those at the picture's border reach further inward. */
bucket buckets_at(const bucket_grid *grid, const view *v, int index)
{
    int column = index % grid->columns, row = index / grid->columns;
    region kept = {.x = column * v->width / grid->columns, .y = row * v->height / grid->rows};
    kept.width = (column + 1) * v->width / grid->columns - kept.x;
    kept.height = (row + 1) * v->height / grid->rows - kept.y;
    return (bucket){{MAX(MIN(kept.x - grid->margin, v->width - grid->width), 0),
                     MAX(MIN(kept.y - grid->margin, v->height - grid->height), 0), grid->width, grid->height},
                    kept};
}
