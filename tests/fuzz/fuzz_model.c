/* A .gltf, a .glb or a zip of one, and if it is readable, a scene that shows it. */
#include <stdio.h>

#include "assets/model/model.h"
#include "fuzz.h"

static void show(const uint8_t *bytes, size_t size, const model *read)
{
    char *json = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&json, &length);
    REQUIRE(out);
    (void)fprintf(out,
                  "{\"scene\": {\"time\": 0.7, \"camera\": {%s}, \"objects\": {\"it\": {%s%s\"shape\": \"model\", ",
                  read->camera_count ? "\"name\": \"#0\"" : "", read->animation_count ? "\"animation\": \"#0\", " : "",
                  size % 2 ? "\"fit\": 2, " : "");
    if (read->variant_count)
        (void)fprintf(out, "\"variant\": \"#%zu\", ", size / 4 % read->variant_count);
    (void)fputs("\"asset\": \"data:,", out);
    for (size_t i = 0; i < size; i++)
        (void)fprintf(out, "%%%02x", bytes[i]);
    (void)fputs("\"}}}}", out);
    REQUIRE(fclose(out) == 0);
    fuzz_build_scene(json, length);
    free(json);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    glisk_limits limits = fuzz_limits();
    glisk_error error = {0};
    model *read = model_read(&(model_file){bytes, size, "it", "/asset", &limits, NULL, NULL, false}, &error);
    if (read) {
        REQUIRE(read->triangle_count <= limits.triangles);
        show(bytes, size, read);
    } else {
        fuzz_check_refusal(&error);
    }
    model_destroy(&read);
    return 0;
}
