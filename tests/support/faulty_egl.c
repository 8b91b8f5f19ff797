/* Stands in for libEGL.so.1, and passes everything on to the real one, REAL_EGL. Once FAULTS/lost-PID exists, that
 * process's context is lost. Once FAULTS/hung-PID does, it spins in glFinish, as some drivers do on a hung GPU. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { GL_UNKNOWN_CONTEXT_RESET = 0x8255 };

typedef void function(void);
typedef function *finder(const char *name);

static function *real_finish;

static int has_fault(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s-%d", FAULTS, name, getpid());
    return access(path, F_OK) == 0;
}

static unsigned reset_status(void)
{
    return has_fault("lost") ? GL_UNKNOWN_CONTEXT_RESET : 0;
}

static void finish(void)
{
    while (has_fault("hung"))
        usleep(500); /* enough to count as using the CPU */
    real_finish();
}

function *eglGetProcAddress(const char *name)
{
    function *real = ((finder *)dlsym(dlopen(REAL_EGL, RTLD_LAZY), "eglGetProcAddress"))(name);
    if (strcmp(name, "glGetGraphicsResetStatus") == 0)
        return (function *)reset_status;
    if (strcmp(name, "glFinish") != 0)
        return real;
    real_finish = real;
    return finish;
}
