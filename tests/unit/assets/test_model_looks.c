/* Materials, cameras, lights and the extensions that a file names. */
#include "model_fixtures.h"

#define TEXTURES                                                                                                       \
    "'images': [{'uri': 'data:,png'}, {'uri': 'data:;base64,d2VicA==', 'name': 'small'}, {'uri': 'unused.png'}],"      \
    "'samplers': [{'magFilter': 9728, 'wrapS': 33071, 'wrapT': 33648}], 'textures': [{'source': 0, 'sampler': 0},"     \
    "{'source': 2, 'extensions': {'EXT_texture_webp': {'source': 1}}},"                                                \
    "{'extensions': {'KHR_texture_basisu': {'source': 2}}}], "

static model *read_material(const char *members)
{
    draft file = {0};
    FLOATS(&file, "VEC3", 3, TRIANGLE);
    FLOATS(&file, "VEC2", 2, 10, 0, 0, 0, 0, 0);
    FLOATS(&file, "VEC2", 2, 12, 0, 0, 0, 0, 0);
    FLOATS(&file, "VEC2", 2, 13, 0, 0, 0, 0, 0);
    char all[2000] = "";
    APPEND(all,
           TEXTURES "'materials': [{%s}], " DRAWN("'material': 0, 'attributes': {'POSITION': 0, 'TEXCOORD_0': 1, "
                                                  "'TEXCOORD_2': 2, 'TEXCOORD_3': 3}"),
           members);
    return must_read(glb_of(&file, all));
}

static void a_primitive_without_a_material_gets_rough_white_metal(void **state)
{
    (void)state;
    draft file = {0};
    FLOATS(&file, "VEC3", 3, TRIANGLE);
    model *read = must_read(glb_of(&file, "'materials': [{}], " DRAWN(POSITIONS)));
    const model_material *it = &read->materials[first_primitive(read)->material];
    assert_true(it->source == MODEL_NONE && it->parameters.one_sided && it->parameters.metallic == 1 &&
                it->parameters.roughness == 1);
    assert_xyz(it->parameters.base_color.raw, 1, 1, 1);
    assert_int_equal(read->warning_count, 0);
    model_destroy(&read);
}

static void reads_factors_and_their_extensions(void **state)
{
    (void)state;
    model *read = read_material(
        "'name': 'paint', 'doubleSided': true, 'alphaMode': 'MASK', 'alphaCutoff': 0.25, 'emissiveFactor': [1, 0.5, 0],"
        "'pbrMetallicRoughness': {'baseColorFactor': [0.1, 0.2, 0.3, 0.4], 'metallicFactor': 0, 'roughnessFactor': 7},"
        "'extensions': {'KHR_materials_emissive_strength': {'emissiveStrength': 8}, 'KHR_materials_ior': {'ior': 1.33},"
        "'KHR_materials_specular': {'specularFactor': 0.5, 'specularColorFactor': [2, 1, 0]},"
        "'KHR_materials_transmission': {'transmissionFactor': 0.9},"
        "'KHR_materials_clearcoat': {'clearcoatFactor': 0.7, 'clearcoatRoughnessFactor': 0.2}}");
    const material *it = &read->materials[0].parameters;
    assert_string_equal(read->materials[0].name, "paint");
    assert_true(!it->one_sided && it->alpha_mode == ALPHA_MASK && it->alpha_cutoff == 0.25F);
    assert_xyz(it->base_color.raw + 1, 0.2, 0.3, 0.4);
    assert_xyz(it->emissive.raw, 8, 4, 0);
    assert_xyz(it->specular_color.raw, 2, 1, 0);
    assert_xyz(((float[]){it->metallic, it->roughness, it->ior}), 0, 1, 1.33);
    assert_xyz(((float[]){it->transmission, it->clearcoat, it->clearcoat_roughness}), 0.9, 0.7, 0.2);
    model_destroy(&read);

    read = read_material("'extensions': {'KHR_materials_pbrSpecularGlossiness': {'glossinessFactor': 0.75,"
                         "'specularFactor': [0.1, 0.2, 0.3], 'specularGlossinessTexture': {'index': 0}}}");
    it = &read->materials[0].parameters;
    assert_true(it->specular_glossiness && it->roughness == 0.25F && it->metallic == 0);
    assert_true(it->maps[MAP_SPECULAR_COLOR].used);
    assert_xyz(it->specular_color.raw, 0.1, 0.2, 0.3);
    model_destroy(&read);
}

static void reads_volumes_and_lobes(void **state)
{
    (void)state;
    model *read = read_material(
        "'extensions': {'KHR_materials_ior': {'ior': 0}, 'KHR_materials_dispersion': {'dispersion': 2.5},"
        "'KHR_materials_volume': {'thicknessFactor': 3, 'attenuationDistance': 4, 'attenuationColor': [1, 0.5, 0]},"
        "'KHR_materials_sheen': {'sheenColorFactor': [0.1, 0.2, 0.3], 'sheenRoughnessFactor': 0.4},"
        "'KHR_materials_anisotropy': {'anisotropyStrength': 0.6, 'anisotropyRotation': 0.5235988},"
        "'KHR_materials_iridescence': {'iridescenceFactor': 0.7, 'iridescenceIor': 1.8,"
        "'iridescenceThicknessMinimum': 50, 'iridescenceThicknessMaximum': 900},"
        "'KHR_materials_diffuse_transmission': {'diffuseTransmissionFactor': 0.8,"
        "'diffuseTransmissionColorFactor': [0, 0.25, 1]}}");
    const material *it = &read->materials[0].parameters;
    assert_true(material_has_lobes(it) && it->ior >= 1e6);
    assert_xyz(((float[]){it->thickness, it->attenuation_distance, it->dispersion}), 3, 4, 2.5);
    assert_xyz(it->attenuation_color.raw, 1, 0.5, 0);
    assert_xyz(it->sheen_color.raw, 0.1, 0.2, 0.3);
    assert_xyz(((float[]){it->sheen_roughness, it->anisotropy, it->anisotropy_rotation}), 0.4, 0.6, 30);
    assert_xyz(((float[]){it->iridescence, it->iridescence_ior, it->diffuse_transmission}), 0.7, 1.8, 0.8);
    assert_true(it->iridescence_thickness.x == 50 && it->iridescence_thickness.y == 900);
    assert_xyz(it->diffuse_transmission_color.raw, 0, 0.25, 1);
    model_destroy(&read);
}

static void empty_extensions_have_the_defaults_of_their_specifications(void **state)
{
    (void)state;
    model *read = read_material("'extensions': {'KHR_materials_volume': {}, 'KHR_materials_sheen': {},"
                                "'KHR_materials_iridescence': {}, 'KHR_materials_diffuse_transmission': {}}");
    const material *it = &read->materials[0].parameters;
    assert_true(!material_has_lobes(it) && it->thickness == 0 && it->attenuation_distance >= 1e30F);
    assert_xyz(((float[]){it->iridescence_ior, it->iridescence_thickness.x, it->iridescence_thickness.y}), 1.3, 100,
               400);
    assert_xyz(it->attenuation_color.raw, 1, 1, 1);
    assert_xyz(it->diffuse_transmission_color.raw, 1, 1, 1);
    model_destroy(&read);
}

static void each_texture_of_a_lobe_has_its_slot(void **state)
{
    (void)state;
    static const struct {
        const char *extension, *texture;
        map_slot slot;
    } cases[] = {
        {"sheen", "sheenColor", MAP_SHEEN_COLOR},
        {"sheen", "sheenRoughness", MAP_SHEEN_ROUGHNESS},
        {"anisotropy", "anisotropy", MAP_ANISOTROPY},
        {"iridescence", "iridescence", MAP_IRIDESCENCE},
        {"iridescence", "iridescenceThickness", MAP_IRIDESCENCE_THICKNESS},
        {"diffuse_transmission", "diffuseTransmission", MAP_DIFFUSE_TRANSMISSION},
        {"diffuse_transmission", "diffuseTransmissionColor", MAP_DIFFUSE_TRANSMISSION_COLOR},
        {"volume", "thickness", NO_MAP},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char members[200] = "";
        APPEND(members, "'extensions': {'KHR_materials_%s': {'%sTexture': {'index': 0}}}", cases[i].extension,
               cases[i].texture);
        model *read = read_material(members);
        for (map_slot slot = 0; slot < MAP_SLOTS; slot++)
            assert_int_equal(read->materials[0].parameters.maps[slot].used, slot == cases[i].slot);
        model_destroy(&read);
    }
}

static void reads_samplers_and_only_the_images_in_use(void **state)
{
    (void)state;
    model *read = read_material("'normalTexture': {'index': 0, 'scale': 2}, 'emissiveTexture': {'index': 1}");
    const material_map *maps = read->materials[0].parameters.maps, *normal = &maps[MAP_NORMAL];
    assert_true(normal->nearest && normal->wrap[0] == WRAP_CLAMP && normal->wrap[1] == WRAP_MIRROR);
    assert_true(normal->strength == 2 && normal->image == 0);
    assert_true(maps[MAP_EMISSIVE].image == 1 && maps[MAP_EMISSIVE].wrap[0] == WRAP_REPEAT);
    digest expected = digest_of("webp", 4);
    assert_true(read->images[1].size == 4 && digest_equal(&read->images[1].content, &expected));
    assert_memory_equal(read->images[0].bytes, "png", 3);
    assert_string_equal(read->images[1].name, "small");
    assert_true(!read->images[2].bytes && !maps[MAP_OCCLUSION].used);
    model_destroy(&read);
}

/* The extension's own example, which is to use the lower left quarter of the image. */
static void a_texture_transform_turns_counter_clockwise(void **state)
{
    (void)state;
    model *read = read_material("'emissiveTexture': {'index': 0, 'extensions': {'KHR_texture_transform':"
                                "{'offset': [0, 1], 'rotation': 1.57079632679, 'scale': [0.5, 0.5]}}}");
    const material_map *map = &read->materials[0].parameters.maps[MAP_EMISSIVE];
    assert_xyz(map->transform[0], 0, 0.5, 0);
    assert_xyz(map->transform[1], -0.5, 0, 1);
    model_destroy(&read);
}

static void any_two_uv_sets_serve_a_material(void **state)
{
    (void)state;
    model *read = read_material("'emissiveTexture': {'index': 0, 'texCoord': 3}");
    assert_int_equal(read->materials[0].parameters.maps[MAP_EMISSIVE].uv_set, 1);
    assert_true(first_primitive(read)->vertices->u == 10 && first_primitive(read)->extras->second_uv[0] == 13);
    model_destroy(&read);

    read = read_material("'emissiveTexture': {'index': 0, 'texCoord': 3},"
                         "'normalTexture': {'index': 0, 'extensions': {'KHR_texture_transform': {'texCoord': 2}}}");
    const material_map *maps = read->materials[0].parameters.maps;
    assert_true(maps[MAP_NORMAL].uv_set == 0 && maps[MAP_EMISSIVE].uv_set == 1 && !maps[MAP_OCCLUSION].used);
    assert_true(first_primitive(read)->vertices->u == 12 && first_primitive(read)->extras->second_uv[0] == 13);
    model_destroy(&read);
}

static void reads_cameras_and_lights(void **state)
{
    (void)state;
    model *read = must_read(gltf_of(
        "'cameras': [{'type': 'perspective', 'perspective': {'yfov': 0.5235988}},"
        "{'type': 'orthographic', 'orthographic': {'xmag': 9, 'ymag': 2}}],"
        "'extensions': {'KHR_lights_punctual': {'lights': [{'type': 'directional'},"
        "{'type': 'spot', 'color': [1, 0.5, 0], 'intensity': 30, 'range': 6, 'spot': {'innerConeAngle': 0.1745329}}]}},"
        "'nodes': [{'camera': 1, 'extensions': {'KHR_lights_punctual': {'light': 1}}}]"));
    assert_about(read->cameras[0].fov, 30);
    assert_true(read->cameras[1].orthographic && read->cameras[1].height == 4);
    assert_true(read->lights[0].type == LIGHT_DIRECTIONAL && read->lights[0].intensity == 1);
    const model_light *spot = &read->lights[read->nodes[0].light];
    assert_xyz(spot->color, 1, 0.5, 0);
    assert_xyz(((double[]){spot->inner_angle, spot->outer_angle, spot->range}), 10, 45, 6);
    assert_int_equal(read->nodes[0].camera, 1);
    model_destroy(&read);
}

static void an_unknown_extension_is_refused_if_required_and_else_listed(void **state)
{
    (void)state;
    assert_unreadable(gltf_of("'extensionsRequired': ['KHR_mesh_quantization', 'ACME_fur']"), GLISK_ERROR_INVALID,
                      "requires the extension ACME_fur");
    model *read = read_material("}], 'extensionsUsed': ['KHR_materials_ior', 'ACME_fur', 'ACME_fur'], 'extras': [{");
    assert_non_null(strstr(read->warnings[0], "ACME_fur"));
    assert_int_equal(read->warning_count, 1);
    model_destroy(&read);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_primitive_without_a_material_gets_rough_white_metal),
        cmocka_unit_test(reads_factors_and_their_extensions),
        cmocka_unit_test(reads_volumes_and_lobes),
        cmocka_unit_test(empty_extensions_have_the_defaults_of_their_specifications),
        cmocka_unit_test(each_texture_of_a_lobe_has_its_slot),
        cmocka_unit_test(reads_samplers_and_only_the_images_in_use),
        cmocka_unit_test(a_texture_transform_turns_counter_clockwise),
        cmocka_unit_test(any_two_uv_sets_serve_a_material),
        cmocka_unit_test(reads_cameras_and_lights),
        cmocka_unit_test(an_unknown_extension_is_refused_if_required_and_else_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
