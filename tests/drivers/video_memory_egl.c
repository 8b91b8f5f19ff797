/* Stands in for libEGL.so.1, and passes the real one, REAL_EGL, off as a GPU. Its only extension that tells of memory
 * is EXTENSION, whose QUERY gives VALUES, in KiB. */
#include <dlfcn.h>
#include <string.h>

enum { EGL_EXTENSIONS = 0x3055, GL_RENDERER = 0x1F01, GL_EXTENSIONS = 0x1F03 };

typedef void function(void);
typedef function *finder(const char *name);

static function *real(const char *name)
{
    return ((finder *)dlsym(dlopen(REAL_EGL, RTLD_LAZY), "eglGetProcAddress"))(name);
}

static const char *device_string(void *device, int name)
{
    return name == EGL_EXTENSIONS ? "" : ((const char *(*)(void *, int))real("eglQueryDeviceStringEXT"))(device, name);
}

static const char *string(unsigned name)
{
    return name == GL_RENDERER ? "Mock GPU" : ((const char *(*)(unsigned))real("glGetString"))(name);
}

static const char *listed_string(unsigned name, unsigned index)
{
    if (name == GL_EXTENSIONS && index == 0)
        return EXTENSION;
    const char *text = ((const char *(*)(unsigned, unsigned))real("glGetStringi"))(name, index);
    return strstr(text, "_mem") && !strstr(text, "object") ? "GL_hidden" : text;
}

static void integers(unsigned name, int *out)
{
    static const int values[] = {VALUES};
    if (name == QUERY)
        memcpy(out, values, sizeof values);
    else
        ((void (*)(unsigned, int *))real("glGetIntegerv"))(name, out);
}

function *eglGetProcAddress(const char *name)
{
    return strcmp(name, "eglQueryDeviceStringEXT") == 0 ? (function *)device_string
           : strcmp(name, "glGetString") == 0           ? (function *)string
           : strcmp(name, "glGetStringi") == 0          ? (function *)listed_string
           : strcmp(name, "glGetIntegerv") == 0         ? (function *)integers
                                                        : real(name);
}
