/* Stands in for libEGL.so.1, and passes everything on to the real one, REAL_EGL, but for the fault that the variable
 * DRIVER_FAULT names. None of them sets a GL error. */
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

enum { GL_ALWAYS = 0x0207, GL_UNSIGNED_BYTE = 0x1401, GL_FLOAT = 0x1406, SECCOMP_MODE_FILTER = 2 };
enum { SCENE_WIDTH = 64 }; /* a worker's warm-up has another */

typedef void function(void);
typedef function *finder(const char *name);
typedef void reader(unsigned texture, int level, int x, int y, int z, int width, int height, int depth, unsigned format,
                    unsigned type, int size, void *pixels);

static function *find_real(const char *name)
{
    return ((finder *)dlsym(dlopen(REAL_EGL, RTLD_LAZY), "eglGetProcAddress"))(name);
}

static void pass_every_depth(unsigned comparison)
{
    (void)comparison;
    ((void (*)(unsigned))find_real("glDepthFunc"))(GL_ALWAYS);
}

static void read_a_nan(unsigned texture, int level, int x, int y, int z, int width, int height, int depth,
                       unsigned format, unsigned type, int size, void *pixels)
{
    ((reader *)find_real("glGetTextureSubImage"))(texture, level, x, y, z, width, height, depth, format, type, size,
                                                  pixels);
    if (type == GL_FLOAT)
        *(float *)pixels = NAN;
}

/* As a driver does that needs a system call which the sandbox refuses. */
static void crash_reading_bytes(unsigned texture, int level, int x, int y, int z, int width, int height, int depth,
                                unsigned format, unsigned type, int size, void *pixels)
{
    if (type == GL_UNSIGNED_BYTE && width == SCENE_WIDTH && prctl(PR_GET_SECCOMP) == SECCOMP_MODE_FILTER)
        _Exit(EXIT_FAILURE);
    ((reader *)find_real("glGetTextureSubImage"))(texture, level, x, y, z, width, height, depth, format, type, size,
                                                  pixels);
}

function *eglGetProcAddress(const char *name)
{
    const char *fault = getenv("DRIVER_FAULT");
    if (strcmp(fault, "depth") == 0 && strcmp(name, "glDepthFunc") == 0)
        return (function *)pass_every_depth;
    if (strcmp(fault, "nan") == 0 && strcmp(name, "glGetTextureSubImage") == 0)
        return (function *)read_a_nan;
    if (strcmp(fault, "sandbox") == 0 && strcmp(name, "glGetTextureSubImage") == 0)
        return (function *)crash_reading_bytes;
    return find_real(name);
}
