/* Stands in for libEGL.so.1, and passes everything on to the real one, REAL_EGL. It appends a line to the file EVENTS
 * for each call that waits for the device, "wait NAME", and for each that creates an object, "create NAME".
 *
 * It also plays a GPU that the host has run far ahead of: no query has a result, and no mapped buffer changes, until
 * the host next waits. Every poll would succeed on llvmpipe itself. */
#include <dlfcn.h>
#include <fcntl.h>
#include <glad/gl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMES = 1 << 16 };

typedef void function(void);
typedef function *finder(const char *name);

static struct {
    const void *real;
    void *seen;
    size_t size;
} mappings[MOST_NAMES];
static char unanswered[MOST_NAMES];
static int events;

static function *real_function(const char *name)
{
    return ((finder *)dlsym(dlopen(REAL_EGL, RTLD_LAZY), "eglGetProcAddress"))(name);
}

#define REAL(name) ((__typeof__(glad_##name))real_function(#name))

/* Before the worker enters its sandbox. */
__attribute__((constructor)) static void open_events(void)
{
    events = open(EVENTS, O_WRONLY | O_CREAT | O_APPEND, 0600);
}

static void wait_in(const char *name)
{
    dprintf(events, "wait %s\n", name);
    REAL(glFinish)();
    memset(unanswered, 0, sizeof unanswered);
    for (int i = 0; i < MOST_NAMES; i++)
        if (mappings[i].seen)
            memcpy(mappings[i].seen, mappings[i].real, mappings[i].size);
}

static void create_in(const char *name)
{
    dprintf(events, "create %s\n", name);
}

static void read_in(const char *name)
{
    GLint buffer = 0;
    REAL(glGetIntegerv)(GL_PIXEL_PACK_BUFFER_BINDING, &buffer);
    if (!buffer)
        wait_in(name);
}

/* All that the renderer may call of these kinds. It is refused the others. */
// clang-format off
#define COUNTED(X) \
    X(wait_in, void, glFinish, (void), ()) \
    X(wait_in, void, glGetNamedBufferSubData, (GLuint a, GLintptr b, GLsizeiptr c, void *d), (a, b, c, d)) \
    X(read_in, void, glGetTextureSubImage, (GLuint a, GLint b, GLint c, GLint d, GLint e, GLsizei f, GLsizei g, \
      GLsizei h, GLenum i, GLenum j, GLsizei k, void *l), (a, b, c, d, e, f, g, h, i, j, k, l)) \
    X(create_in, void, glCreateTextures, (GLenum a, GLsizei b, GLuint *c), (a, b, c)) \
    X(create_in, void, glCreateQueries, (GLenum a, GLsizei b, GLuint *c), (a, b, c)) \
    X(create_in, void, glCreateBuffers, (GLsizei a, GLuint *b), (a, b)) \
    X(create_in, void, glCreateFramebuffers, (GLsizei a, GLuint *b), (a, b)) \
    X(create_in, void, glCreateVertexArrays, (GLsizei a, GLuint *b), (a, b)) \
    X(create_in, GLuint, glCreateShader, (GLenum a), (a)) \
    X(create_in, GLuint, glCreateProgram, (void), ())
// clang-format on

static const char *const KINDS[] = {
    "glCreate",       "glGen",         "glFenceSync",       "glClientWait",      "glMap", "glRead", "glGetQuery",
    "glGetnTexImage", "glGetTexImage", "glGetTextureImage", "glGetBufferSubData"};

#define DEFINE(note, type, name, parameters, arguments)                                                                \
    static type counted_##name parameters                                                                              \
    {                                                                                                                  \
        note(#name);                                                                                                   \
        return ((type(*) parameters)real_function(#name))arguments;                                                    \
    }
COUNTED(DEFINE)

static void uncounted(void)
{
    fputs("counting_egl.c does not count this call yet\n", stderr);
    abort();
}

static void query_counter(GLuint query, GLenum target)
{
    unanswered[query % MOST_NAMES] = 1;
    REAL(glQueryCounter)(query, target);
}

static void query_result(GLuint query, GLenum what, GLuint64 *result)
{
    if (unanswered[query % MOST_NAMES] && what == GL_QUERY_RESULT)
        wait_in("glGetQueryObjectui64v");
    if (!unanswered[query % MOST_NAMES])
        REAL(glGetQueryObjectui64v)(query, what, result);
    else if (what == GL_QUERY_RESULT_AVAILABLE)
        *result = GL_FALSE;
}

static void *map_buffer(GLuint buffer, GLintptr offset, GLsizeiptr size, GLbitfield access)
{
    wait_in("glMapNamedBufferRange");
    void *real = REAL(glMapNamedBufferRange)(buffer, offset, size, access);
    if (!real || access & GL_MAP_WRITE_BIT || buffer >= MOST_NAMES)
        return real;
    mappings[buffer].real = real;
    mappings[buffer].size = (size_t)size;
    return mappings[buffer].seen = memcpy(malloc((size_t)size), real, (size_t)size);
}

static void delete_buffers(GLsizei count, const GLuint *buffers)
{
    for (int i = 0; i < count && buffers[i] < MOST_NAMES; i++) {
        free(mappings[buffers[i]].seen);
        mappings[buffers[i]].seen = NULL;
    }
    REAL(glDeleteBuffers)(count, buffers);
}

#define LIST(note, type, name, parameters, arguments) {#name, (function *)counted_##name},

function *eglGetProcAddress(const char *name)
{
    static const struct {
        const char *name;
        function *ours;
    } REPLACED[] = {{"glQueryCounter", (function *)query_counter},
                    {"glGetQueryObjectui64v", (function *)query_result},
                    {"glMapNamedBufferRange", (function *)map_buffer},
                    {"glDeleteBuffers", (function *)delete_buffers},
                    COUNTED(LIST)};
    for (size_t i = 0; i < sizeof REPLACED / sizeof *REPLACED; i++)
        if (strcmp(name, REPLACED[i].name) == 0)
            return REPLACED[i].ours;
    for (size_t i = 0; i < sizeof KINDS / sizeof *KINDS; i++)
        if (strncmp(name, KINDS[i], strlen(KINDS[i])) == 0 && !strstr(name, "Mipmap"))
            return uncounted;
    return real_function(name);
}
