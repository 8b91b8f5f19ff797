/* Which channels of an OpenEXR file are its picture. */
#include <math.h>
#include <string.h>

#include "assets/image/exr_file.h"

typedef struct {
    const char *names[4]; /* R, G, B, A; NULL for one that is absent */
    bool grey;            /* names[0] stands for all three colours */
    bool chroma;
} picture_channels;

static bool find_in_layer(const exr_file *file, const char *layer, size_t length, picture_channels *found)
{
    static const char *const names[] = {"R", "G", "B", "A"};
    *found = (picture_channels){0};
    const char *only = exr_file_channel(file, layer, length, "Y");
    int colors = 0;
    for (int i = 0; i < 4; i++) {
        found->names[i] = exr_file_channel(file, layer, length, names[i]);
        if (i < 3 && found->names[i]) {
            only = found->names[i];
            colors++;
        }
    }
    found->chroma = only && colors == 0 && length == 0 && exr_file_channel(file, "", 0, "RY");
    if (colors < 2 && !found->chroma)
        *found = (picture_channels){.names = {only, NULL, NULL, found->names[3]}, .grey = true};
    return only != NULL;
}

/* The layer of the first channel whose name ends so. */
static bool find_by_ending(const exr_file *file, const char *ending, picture_channels *found)
{
    for (int i = 0; i < file->channels->num_channels; i++) {
        const char *name = file->channels->entries[i].name.str;
        size_t length = strlen(name);
        if (length >= strlen(ending) && strcmp(name + length - strlen(ending), ending) == 0)
            return find_in_layer(file, name, length - 1, found);
    }
    return false;
}

static bool find_picture(const exr_file *file, picture_channels *found)
{
    /* "Combined" is the finished picture among Blender's layers. */
    if (find_in_layer(file, "", 0, found) || find_by_ending(file, "Combined.R", found) ||
        find_by_ending(file, ".R", found))
        return true;
    if (file->channels->num_channels != 1)
        return decoding_refuse(file->d, "has no channel named R, G, B or Y");
    *found = (picture_channels){.names = {file->channels->entries[0].name.str}, .grey = true};
    return true;
}

/* The format stores colours multiplied by alpha. */
static void straighten(float rgba[4])
{
    rgba[3] = fminf(fmaxf(rgba[3], 0), 1);
    for (int i = 0; i < 3 && rgba[3] > 0; i++)
        rgba[i] /= rgba[3];
}

static void complete_texels(decoding *d, const picture_channels *channels)
{
    size_t stride = decoding_samples(d), count = (size_t)d->image.width * (size_t)d->image.height;
    float *texel = d->image.rgba;
    for (size_t i = 0; i < count; i++, texel += stride) {
        if (channels->grey)
            texel[1] = texel[2] = texel[0];
        if (stride == 4 && channels->names[3])
            straighten(texel);
        else if (stride == 4)
            texel[3] = 1;
    }
    d->image.two_channel = channels->names[0] && channels->names[1] && !channels->names[2];
}

static bool read_picture(exr_file *file)
{
    decoding *d = file->d;
    exr_envmap_t layout;
    if (d->environment && !exr_attr_get_envmap(file->context, 0, "envmap", &layout) && layout == EXR_ENVMAP_CUBE)
        return decoding_refuse(d, "is an OpenEXR cube map; make it equirectangular with `exrenvmap -l`");
    picture_channels channels;
    if (!exr_file_check(file) || !find_picture(file, &channels) ||
        !decoding_allocate(d, file->width, file->height, SAMPLE_FLOAT) ||
        !exr_file_read(file, channels.chroma ? NULL : channels.names, decoding_samples(d), d->image.rgba))
        return false;
    complete_texels(d, &channels);
    return true;
}

bool decode_exr(decoding *d)
{
    exr_file file;
    bool done = exr_file_open(&file, d) && read_picture(&file);
    exr_file_close(&file);
    return done;
}
