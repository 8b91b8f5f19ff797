#include "gpu/context.h"

#include <glad/egl.h>
#include <glad/gl.h>
#include <stdio.h>
#include <string.h>

/* EGL_EXT_device_persistent_id */
enum { DEVICE_UUID = 0x335C, UUID_BYTES = 16 };
typedef EGLBoolean query_binary(EGLDeviceEXT device, EGLint name, EGLint max_size, void *value, EGLint *size);

static bool has_extension(EGLDeviceEXT device, const char *name)
{
    const char *extensions = eglQueryDeviceStringEXT(device, EGL_EXTENSIONS);
    size_t size = strlen(name);
    for (const char *at = extensions; at && (at = strstr(at, name)); at += size)
        if (at[size] == ' ' || at[size] == '\0')
            return true;
    return false;
}

static bool is_software(EGLDeviceEXT device)
{
    return has_extension(device, "EGL_MESA_device_software");
}

static const char *drm_node(EGLDeviceEXT device)
{
    return has_extension(device, "EGL_EXT_device_drm") ? eglQueryDeviceStringEXT(device, EGL_DRM_DEVICE_FILE_EXT)
                                                       : NULL;
}

static bool read_uuid(EGLDeviceEXT device, unsigned char uuid[UUID_BYTES])
{
    static const unsigned char NIL[UUID_BYTES] = {0};
    query_binary *query = (query_binary *)eglGetProcAddress("eglQueryDeviceBinaryEXT");
    EGLint size = 0;
    return query && has_extension(device, "EGL_EXT_device_persistent_id") &&
           query(device, DEVICE_UUID, UUID_BYTES, uuid, &size) && size == UUID_BYTES &&
           memcmp(uuid, NIL, UUID_BYTES) != 0;
}

/* What is known of a device before it is opened. */
static glisk_device identify(EGLDeviceEXT handle, int index)
{
    glisk_device device = {.index = index, .software = is_software(handle)};
    unsigned char uuid[UUID_BYTES] = {0};
    const char *node = drm_node(handle);
    if (read_uuid(handle, uuid)) {
        for (int i = 0, used = 0; i < UUID_BYTES; i++)
            used += snprintf(device.id + used, sizeof device.id - (size_t)used, "%s%02x",
                             i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", uuid[i]);
    } else if (node) {
        snprintf(device.id, sizeof device.id, "%s", node);
    }
    return device;
}

/* GPUs first, then software. */
static bool find_devices(EGLDeviceEXT devices[GLISK_MAX_DEVICES], size_t *count, glisk_error *error)
{
    if (!gladLoaderLoadEGL(EGL_NO_DISPLAY))
        return glisk_error_set(error, GLISK_ERROR_DEVICE, NULL, "libEGL.so.1 cannot be loaded: install libegl1");
    EGLDeviceEXT listed[GLISK_MAX_DEVICES];
    EGLint found = 0;
    if (!eglQueryDevicesEXT || !eglQueryDeviceStringEXT || !eglGetPlatformDisplayEXT ||
        !eglQueryDevicesEXT(GLISK_MAX_DEVICES, listed, &found) || found == 0)
        return glisk_error_set(error, GLISK_ERROR_DEVICE, NULL,
                               "EGL lists no device: install a GPU driver, or libegl-mesa0 and libgl1-mesa-dri to "
                               "render on the CPU");
    *count = 0;
    for (int software = 0; software < 2; software++)
        for (int i = 0; i < found; i++)
            if (is_software(listed[i]) == software)
                devices[(*count)++] = listed[i];
    return true;
}

static const char *make_current(EGLDeviceEXT device, gl_context *context)
{
    static const EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION,
        4,
        EGL_CONTEXT_MINOR_VERSION,
        5,
        EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
        EGL_CONTEXT_OPENGL_ROBUST_ACCESS,
        EGL_TRUE,
        EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
        EGL_LOSE_CONTEXT_ON_RESET,
        EGL_NONE,
    };
    EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    if (display == EGL_NO_DISPLAY || !eglInitialize(display, NULL, NULL))
        return "EGL cannot open it";
    context->display = display;
    /* Without a display, glad saw EGL 1.0 only. */
    if (!gladLoaderLoadEGL(display) || !eglBindAPI || !eglBindAPI(EGL_OPENGL_API))
        return "it has no desktop OpenGL";
    context->handle = eglCreateContext(display, NULL, EGL_NO_CONTEXT, attributes);
    if (!context->handle || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context->handle))
        return "it gives no OpenGL 4.5 core context";
    return gladLoadGL((GLADloadfunc)eglGetProcAddress) ? NULL : "its OpenGL functions cannot be loaded";
}

static void open_device(EGLDeviceEXT handle, int index, gl_context *context, glisk_device *device)
{
    *context = (gl_context){0};
    *device = identify(handle, index);
    const char *problem = make_current(handle, context);
    if (problem) {
        snprintf(device->problem, sizeof device->problem, "%s (EGL error 0x%x)", problem, (unsigned)eglGetError());
        const char *node = drm_node(handle);
        snprintf(device->name, sizeof device->name, "%s", node ? node : device->software ? "software" : "GPU");
        return;
    }
    device->usable = true;
    snprintf(device->name, sizeof device->name, "%s", (const char *)glGetString(GL_RENDERER));
    snprintf(device->version, sizeof device->version, "%s", (const char *)glGetString(GL_VERSION));
    /* Mesa answers for a GPU that it has no driver for with its CPU renderer. */
    device->software |= strstr(device->name, "llvmpipe") != NULL;
}

bool context_open(int index, gl_context *context, glisk_device *device, glisk_error *error)
{
    EGLDeviceEXT devices[GLISK_MAX_DEVICES];
    size_t count = 0;
    if (!find_devices(devices, &count, error))
        return false;
    if (index < 0 || (size_t)index >= count)
        return glisk_error_set(error, GLISK_ERROR_DEVICE, NULL, "there is no device %d: EGL lists %zu", index, count);
    open_device(devices[index], index, context, device);
    if (device->usable)
        return true;
    context_close(context);
    return glisk_error_set(error, GLISK_ERROR_DEVICE, NULL, "device %d (%s): %s", index, device->name, device->problem);
}

void context_close(gl_context *context)
{
    if (context->handle) {
        eglMakeCurrent(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(context->display, context->handle);
    }
    if (context->display)
        eglTerminate(context->display);
    *context = (gl_context){0};
}

bool glisk_device_list(glisk_device devices[GLISK_MAX_DEVICES], size_t *count, glisk_error *error)
{
    EGLDeviceEXT handles[GLISK_MAX_DEVICES] = {0};
    if (!find_devices(handles, count, error))
        return false;
    for (size_t i = 0; i < *count; i++) {
        gl_context context;
        open_device(handles[i], (int)i, &context, &devices[i]);
        context_close(&context);
    }
    return true;
}

static bool is_same(const glisk_device *a, const glisk_device *b)
{
    return a->software == b->software && strcmp(a->id, b->id) == 0 && strcmp(a->name, b->name) == 0;
}

static bool report_gone(const glisk_device *wanted, glisk_error *error)
{
    return glisk_error_set(error, GLISK_ERROR_DEVICE, NULL, "%s%s%s is gone, and no other device is used in its place",
                           wanted->name, *wanted->id ? " " : "", wanted->id);
}

bool glisk_device_confirm(const glisk_device *wanted, const glisk_device *opened, glisk_error *error)
{
    return is_same(wanted, opened) || report_gone(wanted, error);
}

static bool opens_as(EGLDeviceEXT handle, const glisk_device *wanted)
{
    gl_context context;
    glisk_device device;
    open_device(handle, 0, &context, &device);
    context_close(&context);
    return device.usable && is_same(&device, wanted);
}

bool glisk_device_find(const glisk_device *wanted, int *index, glisk_error *error)
{
    EGLDeviceEXT handles[GLISK_MAX_DEVICES] = {0};
    size_t count = 0, alike = 0;
    if (!find_devices(handles, &count, error))
        return false;
    /* Its old place comes first, which keeps apart two of one model that have no id. */
    int places[GLISK_MAX_DEVICES];
    for (size_t i = 0; i < count; i++) {
        int place = (int)(((size_t)wanted->index + i) % count);
        glisk_device listed = identify(handles[place], place);
        if (strcmp(listed.id, wanted->id) == 0 && (wanted->software || !listed.software))
            places[alike++] = place;
    }
    for (size_t i = 0; i < alike; i++) {
        *index = places[i];
        if (alike == 1 || opens_as(handles[*index], wanted))
            return true;
    }
    return report_gone(wanted, error);
}
