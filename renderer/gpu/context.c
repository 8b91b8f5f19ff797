#include "gpu/context.h"

#include <glad/egl.h>
#include <glad/gl.h>
#include <stdio.h>
#include <string.h>

static bool has_extension(EGLDeviceEXT device, const char *name)
{
    const char *extensions = eglQueryDeviceStringEXT(device, EGL_EXTENSIONS);
    return extensions && strstr(extensions, name);
}

static bool is_software(EGLDeviceEXT device)
{
    return has_extension(device, "EGL_MESA_device_software");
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
    *device = (glisk_device){.index = index, .software = is_software(handle)};
    const char *problem = make_current(handle, context);
    if (problem) {
        snprintf(device->problem, sizeof device->problem, "%s (EGL error 0x%x)", problem, (unsigned)eglGetError());
        const char *node = has_extension(handle, "EGL_EXT_device_drm")
                               ? eglQueryDeviceStringEXT(handle, EGL_DRM_DEVICE_FILE_EXT)
                               : NULL;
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
