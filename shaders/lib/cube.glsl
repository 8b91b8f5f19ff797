// The six views from a point, in the order of cube_face_camera() in renderer/gpu_scene/view.c.

int cube_face(vec3 d)
{
    vec3 a = abs(d);
    return a.x >= a.y && a.x >= a.z ? (d.x > 0.0 ? 0 : 1) : a.y >= a.z ? (d.y > 0.0 ? 2 : 3) : (d.z > 0.0 ? 4 : 5);
}

// Right, up and forward.
mat3 cube_face_axes(int face)
{
    vec3 axis = vec3(equal(ivec3(face >> 1), ivec3(0, 1, 2)));
    vec3 forward = (face & 1) == 0 ? axis : -axis;
    return mat3(cross(forward, axis.zxy), axis.zxy, forward);
}
