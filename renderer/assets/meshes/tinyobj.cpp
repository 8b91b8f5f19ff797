#include <algorithm>
#include <istream>
#include <tiny_obj_loader.h>

#include "assets/meshes/shim.h"

namespace
{

struct memory_buffer : std::streambuf {
    memory_buffer(const char *text, size_t size)
    {
        char *start = const_cast<char *>(text);
        setg(start, start, start + size);
    }
};

size_t copy_out(const std::vector<float> &numbers, float *&out)
{
    allocate(out, numbers.size());
    std::copy(numbers.begin(), numbers.end(), out);
    return numbers.size();
}

mtl_map map_of(const std::string &path, const tinyobj::texture_option_t &options)
{
    return {path.c_str(),
            {options.scale[0], options.scale[1]},
            {options.origin_offset[0], options.origin_offset[1]},
            options.bump_multiplier,
            options.clamp};
}

mtl_material material_of(const tinyobj::material_t &from)
{
    mtl_material out = {};
    out.name = from.name.c_str();
    std::copy_n(from.ambient, 3, out.ambient);
    std::copy_n(from.diffuse, 3, out.diffuse);
    std::copy_n(from.specular, 3, out.specular);
    std::copy_n(from.emission, 3, out.emission);
    out.shininess = from.shininess;
    out.ior = from.ior;
    out.dissolve = from.dissolve;
    out.roughness = from.roughness;
    out.metallic = from.metallic;
    out.clearcoat = from.clearcoat_thickness;
    out.clearcoat_roughness = from.clearcoat_roughness;
    out.illum = from.illum;
    out.maps[MTL_DIFFUSE] = map_of(from.diffuse_texname, from.diffuse_texopt);
    out.maps[MTL_ALPHA] = map_of(from.alpha_texname, from.alpha_texopt);
    out.maps[MTL_EMISSIVE] = map_of(from.emissive_texname, from.emissive_texopt);
    out.maps[MTL_ROUGHNESS] = map_of(from.roughness_texname, from.roughness_texopt);
    out.maps[MTL_METALLIC] = map_of(from.metallic_texname, from.metallic_texopt);
    out.maps[MTL_NORMAL] = map_of(from.normal_texname, from.normal_texopt);
    out.maps[MTL_BUMP] = map_of(from.bump_texname, from.bump_texopt);
    return out;
}

} // namespace

bool tinyobj_parse_obj(const char *text, size_t size, polygon_mesh *out, parser_failure *failure)
{
    return guarded(failure, [&] {
        memory_buffer buffer(text, size);
        std::istream stream(&buffer);
        tinyobj::attrib_t attributes;
        std::vector<tinyobj::shape_t> shapes;
        std::vector<tinyobj::material_t> materials;
        std::string warnings, errors;
        if (!tinyobj::LoadObj(&attributes, &shapes, &materials, &warnings, &errors, &stream, nullptr, false))
            throw std::runtime_error(errors);
        out->position_count = copy_out(attributes.vertices, out->positions) / 3;
        out->normal_count = copy_out(attributes.normals, out->normals) / 3;
        out->uv_count = copy_out(attributes.texcoords, out->uvs) / 2;
        attributes.colors.resize(attributes.vertices.size(), 1);
        copy_out(attributes.colors, out->colors);
        size_t corners = 0;
        for (const auto &shape : shapes)
            corners += shape.mesh.indices.size();
        allocate(out->corners, corners);
        for (const auto &shape : shapes)
            for (const auto &index : shape.mesh.indices)
                out->corners[out->corner_count++] = {index.vertex_index, index.normal_index, index.texcoord_index};
    });
}

bool tinyobj_parse_mtl(const char *text, size_t size, mtl_visitor *visit, void *context, parser_failure *failure)
{
    return guarded(failure, [&] {
        memory_buffer buffer(text, size);
        std::istream stream(&buffer);
        std::map<std::string, int> places;
        std::vector<tinyobj::material_t> materials;
        std::string warnings, errors;
        tinyobj::LoadMtl(&places, &materials, &stream, &warnings, &errors);
        for (const auto &each : materials) {
            mtl_material found = material_of(each);
            if (!each.name.empty() && !visit(context, &found))
                return;
        }
    });
}
