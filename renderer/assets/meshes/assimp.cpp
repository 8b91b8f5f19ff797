#include <assimp/BaseImporter.h>
#include <assimp/Importer.hpp>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/scene.h>

#include "assets/meshes/shim.h"

namespace
{

void keep_only(Assimp::Importer &importer, const char *extension)
{
    const Assimp::BaseImporter *wanted = importer.GetImporter(extension);
    for (size_t i = importer.GetImporterCount(); i-- > 0;) {
        Assimp::BaseImporter *other = importer.GetImporter(i);
        if (other != wanted && importer.UnregisterLoader(other) == aiReturn_SUCCESS)
            delete other;
    }
}

void allocate_for(const aiScene &scene, polygon_mesh *out)
{
    size_t vertices = 0, faces = 0, corners = 0;
    for (unsigned i = 0; i < scene.mNumMeshes; i++) {
        const aiMesh &mesh = *scene.mMeshes[i];
        vertices += mesh.mNumVertices;
        for (unsigned face = 0; mesh.HasFaces() && face < mesh.mNumFaces; face++, faces++)
            corners += mesh.mFaces[face].mNumIndices;
    }
    allocate(out->positions, 3 * vertices);
    allocate(out->normals, 3 * vertices);
    allocate(out->uvs, 2 * vertices);
    allocate(out->corners, corners);
    allocate(out->polygons, faces);
    if (scene.mNumMeshes == 1 && scene.mMeshes[0]->HasVertexColors(0))
        allocate(out->colors, 3 * vertices);
    out->normal_count = out->uv_count = vertices;
}

void add_mesh(const aiMesh &mesh, uint32_t group, polygon_mesh *out)
{
    const size_t base = out->position_count;
    for (unsigned i = 0; mesh.HasPositions() && i < mesh.mNumVertices; i++) {
        const size_t at = out->position_count++;
        for (unsigned k = 0; k < 3; k++) {
            out->positions[3 * at + k] = mesh.mVertices[i][k];
            if (mesh.HasNormals())
                out->normals[3 * at + k] = mesh.mNormals[i][k];
            if (out->colors)
                out->colors[3 * at + k] = mesh.mColors[0][i][k];
            if (k < 2 && mesh.HasTextureCoords(0))
                out->uvs[2 * at + k] = mesh.mTextureCoords[0][i][k];
        }
    }
    for (unsigned i = 0; mesh.HasFaces() && i < mesh.mNumFaces; i++) {
        const aiFace &face = mesh.mFaces[i];
        out->polygons[out->polygon_count++] = {static_cast<uint32_t>(out->corner_count), face.mNumIndices, group, 0, 0};
        for (unsigned k = 0; k < face.mNumIndices; k++) {
            const auto index = static_cast<int32_t>(base + face.mIndices[k]);
            out->corners[out->corner_count++] = {index, index, index};
        }
    }
}

} // namespace

bool assimp_parse(const char *extension, const void *bytes, size_t size, polygon_mesh *out, parser_failure *failure)
{
    return guarded(failure, [&] {
        Assimp::Importer importer;
        keep_only(importer, extension);
        /* With no file system behind it, unlike that of ReadFileFromMemory. The importer owns it. */
        importer.SetIOHandler(new Assimp::MemoryIOSystem(static_cast<const uint8_t *>(bytes), size, nullptr));
        const aiScene *scene = importer.ReadFile(std::string(AI_MEMORYIO_MAGIC_FILENAME ".") + extension, 0);
        if (!scene && importer.GetException())
            std::rethrow_exception(importer.GetException());
        if (!scene)
            throw std::runtime_error(importer.GetErrorString());
        allocate_for(*scene, out);
        for (unsigned i = 0; i < scene->mNumMeshes; i++)
            add_mesh(*scene->mMeshes[i], i, out);
    });
}
