/* An OBJ, a PLY, an STL or a zip of one. The input from its first "newmtl" on is every side file instead. */
#include <math.h>
#include <string.h>

#include "assets/model/model.h"
#include "fuzz.h"

static bool read_side(void *context, const char *path, uint8_t **bytes, size_t *size, glisk_error *error)
{
    (void)error;
    const model_file *side = context;
    REQUIRE(path[0] && path[0] != '/');
    *size = side->size;
    *bytes = malloc(side->size + 1);
    REQUIRE(*bytes);
    memcpy(*bytes, side->bytes, side->size);
    return true;
}

static void check_primitive(const model *read, const model_primitive *primitive)
{
    REQUIRE(primitive->triangle_count > 0 && primitive->material < read->material_count);
    for (size_t i = 0; i < 3 * primitive->triangle_count; i++)
        REQUIRE(primitive->indices[i] < primitive->vertex_count);
    for (const vertex *each = primitive->vertices; each < primitive->vertices + primitive->vertex_count; each++)
        REQUIRE(glms_vec3_isvalid(each->position) && glms_vec3_isvalid(each->normal) && isfinite(each->u) &&
                isfinite(each->v));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    glisk_limits limits = fuzz_limits();
    glisk_error error = {0};
    const uint8_t *library = size && bytes[0] != 'P' ? memmem(bytes, size, "newmtl", 6) : NULL;
    size_t own = library ? (size_t)(library - bytes) : size;
    model_file side = {.bytes = bytes + own, .size = size - own};
    model *read = model_read(&(model_file){bytes, own, "it", "/asset", &limits, read_side, &side, false}, &error);
    if (!read)
        fuzz_check_refusal(&error);
    REQUIRE(!read || read->triangle_count <= limits.triangles);
    for (size_t i = 0; read && i < read->mesh_count; i++)
        for (size_t k = 0; k < read->meshes[i].primitive_count; k++)
            check_primitive(read, &read->meshes[i].primitives[k]);
    model_destroy(&read);
    return 0;
}
