// Small functions that every pass needs.

const float PI = 3.14159265;
const float TINY = 1e-30;
const float HUGE = 1e30;

float saturate(float x)
{
    return clamp(x, 0.0, 1.0);
}

float square(float x)
{
    return x * x;
}

float luminance(vec3 color)
{
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

float greatest(vec3 v)
{
    return max(v.x, max(v.y, v.z));
}

vec3 srgb_encode(vec3 linear)
{
    vec3 curve = 1.055 * pow(max(linear, TINY), vec3(1.0 / 2.4)) - 0.055;
    return mix(curve, 12.92 * linear, lessThanEqual(linear, vec3(0.0031308)));
}

vec3 srgb_decode(vec3 encoded)
{
    return mix(pow((encoded + 0.055) / 1.055, vec3(2.4)), encoded / 12.92, lessThanEqual(encoded, vec3(0.04045)));
}

// Zero stays zero, and no length overflows.
vec3 unit(vec3 v)
{
    v /= max(greatest(abs(v)), TINY);
    return v * inversesqrt(max(dot(v, v), TINY));
}

// Axes with `n` as z (Duff et al. 2017).
mat3 axes_about(vec3 n)
{
    float side = n.z >= 0.0 ? 1.0 : -1.0;
    float a = -1.0 / (side + n.z);
    float b = n.x * n.y * a;
    return mat3(vec3(1.0 + side * n.x * n.x * a, side * b, -side * n.x), vec3(b, side + n.y * n.y * a, -n.y), n);
}

vec2 octahedral_fold(vec2 p)
{
    return (1.0 - abs(p.yx)) * mix(vec2(-1.0), vec2(1.0), greaterThanEqual(p, vec2(0.0)));
}

// A direction of any length to the square from -1 to 1, with -Y at its centre.
vec2 octahedral_encode(vec3 d)
{
    vec2 p = d.xz * (1.0 / (abs(d.x) + abs(d.y) + abs(d.z) + TINY));
    return d.y > 0.0 ? octahedral_fold(p) : p;
}

vec3 octahedral_decode(vec2 p)
{
    float down = 1.0 - abs(p.x) - abs(p.y);
    p = down < 0.0 ? octahedral_fold(p) : p;
    return normalize(vec3(p.x, -down, p.y));
}

uint pack_direction(vec3 d)
{
    return packSnorm2x16(octahedral_encode(d));
}

vec3 unpack_direction(uint bits)
{
    return octahedral_decode(unpackSnorm2x16(bits));
}
