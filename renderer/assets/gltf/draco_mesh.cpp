#include "assets/gltf/draco_mesh.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

struct draco_mesh {
    draco::Mesh decoded;
};

static bool peek_counts(draco::DecoderBuffer &buffer, draco_counts *claimed)
{
    draco::DracoHeader header{};
    if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() || header.version_major != 2 ||
        header.version_minor != 2 || header.encoder_type != draco::TRIANGULAR_MESH)
        return false;
    buffer.set_bitstream_version(DRACO_BITSTREAM_VERSION(2, 2));
    draco::GeometryMetadata skipped;
    if ((header.flags & METADATA_FLAG_MASK) && !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &skipped))
        return false;

    bool sequential = header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING;
    uint8_t traversal = 0;
    uint32_t first = 0, second = 0;
    if ((!sequential && !buffer.Decode(&traversal)) || !draco::DecodeVarint(&first, &buffer) ||
        !draco::DecodeVarint(&second, &buffer))
        return false;
    *claimed = sequential ? draco_counts{second, first} : draco_counts{first, second};
    return true;
}

bool draco_mesh_peek(const uint8_t *bytes, size_t size, draco_counts *claimed)
try {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(bytes), size);
    return peek_counts(buffer, claimed);
} catch (const std::exception &) {
    return false;
}

draco_mesh *draco_mesh_decode(const uint8_t *bytes, size_t size, draco_counts *counts)
try {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(bytes), size);
    auto mesh = std::make_unique<draco_mesh>();
    if (!draco::Decoder().DecodeBufferToGeometry(&buffer, &mesh->decoded).ok())
        return nullptr;
    *counts = {mesh->decoded.num_points(), mesh->decoded.num_faces()};
    return mesh.release();
} catch (const std::exception &) {
    return nullptr;
}

void draco_mesh_destroy(draco_mesh **mesh)
{
    delete *mesh;
    *mesh = nullptr;
}

void draco_mesh_indices(const draco_mesh *mesh, uint32_t *out)
{
    for (draco::FaceIndex face(0); face < mesh->decoded.num_faces(); ++face)
        for (const draco::PointIndex &corner : mesh->decoded.face(face))
            *out++ = corner.value();
}

bool draco_mesh_attribute(draco_mesh *mesh, uint32_t id, size_t width, float divisor, float *out)
{
    int32_t index = mesh->decoded.GetAttributeIdByUniqueId(id);
    draco::PointAttribute *attribute = index < 0 ? nullptr : mesh->decoded.attribute(index);
    uint32_t count = mesh->decoded.num_points();
    if (!attribute || attribute->num_components() != width ||
        (!attribute->is_mapping_identity() && attribute->indices_map_size() < count))
        return false;
    /* The accessor says whether integers are normalized; encoders disagree on whether the stream does too. */
    attribute->set_normalized(false);
    if (!draco::IsDataTypeIntegral(attribute->data_type()))
        divisor = 1;
    for (draco::PointIndex point(0); point < count; ++point, out += width) {
        draco::AttributeValueIndex value = attribute->mapped_index(point);
        if (value.value() >= attribute->size() || !attribute->ConvertValue(value, static_cast<int8_t>(width), out))
            return false;
        for (size_t i = 0; i < width; i++)
            out[i] /= divisor;
    }
    return true;
}
