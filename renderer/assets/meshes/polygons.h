/* Geometry as OBJ, PLY and STL files hold it: polygons whose corners index separate arrays. */
#ifndef GLISK_ASSETS_MESHES_POLYGONS_H
#define GLISK_ASSETS_MESHES_POLYGONS_H

#include <stddef.h>
#include <stdint.h>

/* A normal or a UV that is absent is -1. */
typedef struct {
    int32_t position, normal, uv;
} polygon_corner;

/* A face, a polyline or some points: `count` corners from `first` on. */
typedef struct {
    uint32_t first, count;
    uint32_t group, material; /* the material may be MODEL_NONE */
    uint32_t kind;            /* a primitive_kind */
} polygon;

/* The arrays are from malloc. Nothing in them has been checked. */
typedef struct {
    float *positions, *normals; /* three numbers each */
    float *colors;              /* NULL, or three for each position, sRGB-encoded */
    float *uvs;                 /* two, with v upwards */
    polygon_corner *corners;
    polygon *polygons;
    size_t position_count, normal_count, uv_count, corner_count, polygon_count;
} polygon_mesh;

#endif
