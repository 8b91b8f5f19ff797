/* Reads a model from start to end. */
#include <stdlib.h>
#include <string.h>

#include "assets/gltf/accessors.h"
#include "assets/gltf/container.h"
#include "assets/gltf/fields.h"
#include "assets/gltf/gltf.h"
#include "assets/gltf/parts.h"
#include "assets/gltf/uri.h"
#include "assets/gltf/views.h"

static bool is_supported(const char *extension)
{
    static const char *const supported[] = {
        "EXT_mesh_gpu_instancing",
        "EXT_meshopt_compression",
        "EXT_texture_webp",
        "KHR_draco_mesh_compression",
        "KHR_lights_punctual",
        "KHR_materials_anisotropy",
        "KHR_materials_clearcoat",
        "KHR_materials_diffuse_transmission",
        "KHR_materials_dispersion",
        "KHR_materials_emissive_strength",
        "KHR_materials_ior",
        "KHR_materials_iridescence",
        "KHR_materials_pbrSpecularGlossiness",
        "KHR_materials_sheen",
        "KHR_materials_specular",
        "KHR_materials_transmission",
        "KHR_materials_unlit",
        "KHR_materials_variants",
        "KHR_materials_volume",
        "KHR_mesh_quantization",
        "KHR_texture_basisu",
        "KHR_texture_transform",
    };
    for (size_t i = 0; i < sizeof supported / sizeof *supported; i++)
        if (strcmp(extension, supported[i]) == 0)
            return true;
    return false;
}

static void check_extensions(gltf_reader *reader, const char *key, bool required)
{
    json_place list = gltf_array(reader, &reader->root, key);
    for (json_place item = json_first(&list); !reader->failed && item.value; json_next(&item)) {
        const char *name = cJSON_GetStringValue(item.value);
        if (!name)
            gltf_fail(reader, &item, "expected a string");
        else if (required && !is_supported(name))
            gltf_fail(reader, NULL, "it requires the extension %.100s, which is not supported", name);
        else if (!is_supported(name))
            gltf_warn(reader, "the extension %.100s is not supported, and is ignored", name);
    }
}

/* A later 2.x can be read, unless it says that it cannot. */
static void check_version(gltf_reader *reader)
{
    json_place asset = gltf_object(reader, &reader->root, "asset");
    const char *version = gltf_text(reader, &asset, "version", NULL);
    const char *least = gltf_text(reader, &asset, "minVersion", "2.0");
    if (!version)
        gltf_fail(reader, NULL, "not glTF: the JSON has no asset.version");
    else if (strncmp(version, "2.", 2) != 0 && strcmp(version, "2") != 0)
        gltf_fail(reader, NULL, "it is glTF %.20s; only glTF 2.0 is read", version);
    else if (strcmp(least, "2.0") != 0)
        gltf_fail(reader, NULL, "it needs glTF %.20s; only glTF 2.0 is read", least);
}

static void read_parts(gltf_reader *reader)
{
    check_version(reader);
    check_extensions(reader, "extensionsRequired", true);
    check_extensions(reader, "extensionsUsed", false);
    views_begin(reader);
    accessors_begin(reader);
    gltf_read_textures(reader);
    gltf_read_materials(reader);
    gltf_read_variants(reader);
    gltf_read_cameras(reader);
    gltf_read_lights(reader);
    gltf_read_nodes(reader);
    gltf_read_skins(reader);
    gltf_read_meshes(reader);
    gltf_read_animations(reader);
}

static void close_reader(gltf_reader *reader)
{
    uri_release_files(reader);
    container_close(reader);
    arena_free(&reader->scratch);
}

model *gltf_read(const model_file *file, glisk_error *error)
{
    gltf_reader reader = {.file = file, .error = error, .out = calloc(1, sizeof(model))};
    if (!reader.out) {
        glisk_error_set(error, GLISK_ERROR_MEMORY, file->pointer, "out of memory");
        return NULL;
    }
    if (container_open(&reader))
        read_parts(&reader);
    close_reader(&reader);
    if (reader.failed)
        model_destroy(&reader.out);
    return reader.out;
}

static void visit_paths(gltf_reader *reader, const char *key, model_side_visitor *visit, void *context)
{
    gltf_list list;
    gltf_list_of(reader, &reader->root, key, &list);
    for (size_t i = 0; !reader->failed && i < list.count; i++) {
        const char *path = buffer_is_fallback(reader, &list.items[i]) ? NULL : uri_path(reader, &list.items[i]);
        if (path && !visit(context, path, reader->error))
            reader->failed = true;
    }
}

bool gltf_list_side_files(const model_file *file, model_side_visitor *visit, void *context, glisk_error *error)
{
    if (archive_recognise(file->bytes, file->size))
        return true;
    gltf_reader reader = {.file = file, .error = error};
    if (container_open(&reader)) {
        visit_paths(&reader, "buffers", visit, context);
        visit_paths(&reader, "images", visit, context);
    }
    close_reader(&reader);
    return !reader.failed;
}
