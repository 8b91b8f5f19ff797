/* Stands in for libEGL.so.1, and passes everything on to the real one, REAL_EGL. Once FAULTS/lost-PID exists, that
 * process's context is lost. Once FAULTS/hung-PID does, it spins in glFinish and glFlush, as some drivers do on a hung
 * GPU. Once FAULTS/socket-PID does, it makes a socket there, and loses its context if it cannot.
 *
 * Each file FAULTS/gpu-A, gpu-B and gpu-C adds a GPU to the list, which the real software device plays. What the file
 * holds, "uuid", "node" or "name", is all that tells it from the others. A process that opens one writes its letter to
 * FAULTS/opened-PID. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { GL_UNKNOWN_CONTEXT_RESET = 0x8255, GL_RENDERER = 0x1F01, EGL_EXTENSIONS = 0x3055, MOST_DEVICES = 32 };

typedef void function(void);
typedef function *finder(const char *name);

static struct gpu {
    char letter, known_by[8], node[16], name[16];
} gpus[3];
static const struct gpu *opened;
static int lacks_socket;

static function *real(const char *name)
{
    return ((finder *)dlsym(dlopen(REAL_EGL, RTLD_LAZY), "eglGetProcAddress"))(name);
}

static int has_fault(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s-%d", FAULTS, name, getpid());
    return access(path, F_OK) == 0;
}

static unsigned reset_status(void)
{
    return has_fault("lost") || lacks_socket ? GL_UNKNOWN_CONTEXT_RESET : 0;
}

static void suffer_faults(void)
{
    while (has_fault("hung"))
        usleep(500); /* enough to count as using the CPU */
    if (has_fault("socket"))
        lacks_socket = close(socket(AF_UNIX, SOCK_STREAM, 0)) != 0;
}

static void finish(void)
{
    suffer_faults();
    real("glFinish")();
}

static void flush(void)
{
    suffer_faults();
    real("glFlush")();
}

static const struct gpu *as_gpu(const void *device)
{
    for (int i = 0; i < 3; i++)
        if (device == &gpus[i])
            return &gpus[i];
    return NULL;
}

static int plug_in(struct gpu *gpu, char letter)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/gpu-%c", FAULTS, letter);
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    int known = fscanf(file, "%7s", gpu->known_by) == 1;
    fclose(file);
    gpu->letter = letter;
    snprintf(gpu->node, sizeof gpu->node, "/dev/dri/card%c", letter);
    snprintf(gpu->name, sizeof gpu->name, "Mock GPU %c", strcmp(gpu->known_by, "name") == 0 ? letter : 'X');
    return known;
}

static unsigned query_devices(int most, void **devices, int *count)
{
    int added = 0;
    for (int i = 0; i < 3; i++)
        if (plug_in(&gpus[i], (char)('A' + i)))
            devices[added++] = &gpus[i];
    unsigned ok = ((unsigned (*)(int, void **, int *))real("eglQueryDevicesEXT"))(most - added, devices + added, count);
    *count += added;
    return ok;
}

static const char *query_string(void *device, int name)
{
    const struct gpu *gpu = as_gpu(device);
    if (!gpu)
        return ((const char *(*)(void *, int))real("eglQueryDeviceStringEXT"))(device, name);
    if (name != EGL_EXTENSIONS)
        return gpu->node;
    if (strcmp(gpu->known_by, "uuid") == 0)
        return "EGL_EXT_device_persistent_id";
    return strcmp(gpu->known_by, "node") == 0 ? "EGL_EXT_device_drm" : "";
}

static unsigned query_binary(void *device, int name, int most, void *value, int *size)
{
    (void)name;
    if (!as_gpu(device))
        return 0;
    memset(value, as_gpu(device)->letter, (size_t)(*size = most));
    return 1;
}

static void *software_device(void)
{
    void *devices[MOST_DEVICES];
    int count = 0;
    query_devices(MOST_DEVICES, devices, &count);
    for (int i = 0; i < count; i++)
        if (strstr(query_string(devices[i], EGL_EXTENSIONS), "EGL_MESA_device_software"))
            return devices[i];
    return NULL;
}

static void *get_display(unsigned platform, void *device, const int *attributes)
{
    opened = as_gpu(device);
    char path[4096];
    snprintf(path, sizeof path, "%s/opened-%d", FAULTS, getpid());
    FILE *file = fopen(path, "w");
    if (file) {
        fputc(opened ? opened->letter : '-', file);
        fclose(file);
    }
    return ((void *(*)(unsigned, void *, const int *))real("eglGetPlatformDisplayEXT"))(
        platform, opened ? software_device() : device, attributes);
}

static const char *get_string(unsigned name)
{
    return opened && name == GL_RENDERER ? opened->name : ((const char *(*)(unsigned))real("glGetString"))(name);
}

function *eglGetProcAddress(const char *name)
{
    static const struct {
        const char *name;
        function *ours;
    } REPLACED[] = {{"glGetGraphicsResetStatus", (function *)reset_status},
                    {"glFinish", finish},
                    {"glFlush", flush},
                    {"glGetString", (function *)get_string},
                    {"eglQueryDevicesEXT", (function *)query_devices},
                    {"eglQueryDeviceStringEXT", (function *)query_string},
                    {"eglQueryDeviceBinaryEXT", (function *)query_binary},
                    {"eglGetPlatformDisplayEXT", (function *)get_display}};
    for (size_t i = 0; i < sizeof REPLACED / sizeof *REPLACED; i++)
        if (strcmp(name, REPLACED[i].name) == 0)
            return REPLACED[i].ours;
    return real(name);
}
