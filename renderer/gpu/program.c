#include "gpu/program.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/shader_source.h"

enum { MAX_UNIFORMS = 128 };

/* The work that any draw or dispatch counts as, beside its threads. */
enum { THREADS_PER_CALL = 1 << 14 };

typedef struct {
    char name[48];
    GLenum type;
    GLint location, count;
    GLint unit; /* of a sampler, an image or a storage buffer, whose type is GL_SHADER_STORAGE_BLOCK */
    bool set;
} uniform;

struct program {
    program *next;
    const char *name;
    char *macros;
    GLuint id;
    GLint group_size[3];
    uniform uniforms[MAX_UNIFORMS];
    GLint uniform_count;
    bool has_run;
};

static bool is_image(GLenum type)
{
    return type == GL_IMAGE_2D || type == GL_UNSIGNED_INT_IMAGE_2D || type == GL_IMAGE_BUFFER ||
           type == GL_UNSIGNED_INT_IMAGE_BUFFER;
}

static bool is_sampler(GLenum type)
{
    return type == GL_SAMPLER_2D || type == GL_UNSIGNED_INT_SAMPLER_2D || type == GL_SAMPLER_CUBE ||
           type == GL_SAMPLER_BUFFER || type == GL_UNSIGNED_INT_SAMPLER_BUFFER;
}

static void attach_stage(gpu *g, const program *p, GLenum stage, const char *extension, const char *macros)
{
    char *text = shader_source(p->name, extension, macros);
    if (!text) {
        glisk_error_set(&g->error, GLISK_ERROR_DEVICE, NULL, "shader %s.%s cannot be assembled", p->name, extension);
        return;
    }
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, (const char *const *)&text, NULL);
    glCompileShader(shader);
    free(text);
    GLint compiled = 0;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
        char log[900];
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        glisk_error_set(&g->error, GLISK_ERROR_DEVICE, NULL, "shader %s.%s: %s", p->name, extension, log);
    }
    glAttachShader(p->id, shader);
    glDeleteShader(shader);
}

static void list_uniforms(program *p)
{
    GLint images = 0, samplers = 0;
    for (GLint i = 0; i < p->uniform_count; i++) {
        uniform *u = &p->uniforms[i];
        glGetActiveUniform(p->id, (GLuint)i, sizeof u->name, NULL, &u->count, &u->type, u->name);
        u->location = glGetUniformLocation(p->id, u->name);
        u->name[strcspn(u->name, "[")] = '\0';
        if (is_image(u->type) || is_sampler(u->type)) {
            u->unit = is_image(u->type) ? images++ : samplers++;
            glProgramUniform1i(p->id, u->location, u->unit);
        }
    }
}

static void list_storage_buffers(program *p, GLint count)
{
    for (GLint i = 0; i < count; i++) {
        uniform *u = &p->uniforms[p->uniform_count++];
        *u = (uniform){.type = GL_SHADER_STORAGE_BLOCK, .unit = i};
        glGetProgramResourceName(p->id, GL_SHADER_STORAGE_BLOCK, (GLuint)i, sizeof u->name, NULL, u->name);
        glShaderStorageBlockBinding(p->id, (GLuint)i, (GLuint)i);
    }
}

static bool link_stages(gpu *g, program *p, const char *macros)
{
    glDeleteProgram(p->id);
    p->id = glCreateProgram();
    if (shader_exists(p->name, "comp")) {
        attach_stage(g, p, GL_COMPUTE_SHADER, "comp", macros);
    } else {
        attach_stage(g, p, GL_VERTEX_SHADER, "vert", macros);
        attach_stage(g, p, GL_FRAGMENT_SHADER, "frag", macros);
    }
    if (!gpu_ok(g))
        return false;
    glLinkProgram(p->id);
    GLint linked = 0;
    glGetProgramiv(p->id, GL_LINK_STATUS, &linked);
    return linked;
}

/* Only the driver knows how many samplers a program keeps, and so whether they are too many: shaders/lib/table.glsl. */
static bool link_with_storage_tables(gpu *g, program *p)
{
    static const char added[] = "#define STORAGE_TABLES\n";
    size_t size = strlen(p->macros) + sizeof added;
    char *macros = gpu_host_memory(g, size, 1);
    if (!macros)
        return false;
    snprintf(macros, size, "%s%s", p->macros, added);
    bool linked = link_stages(g, p, macros);
    free(macros);
    return linked;
}

static void link_program(gpu *g, program *p)
{
    bool compute = shader_exists(p->name, "comp");
    bool linked = link_stages(g, p, p->macros) || (compute && gpu_ok(g) && link_with_storage_tables(g, p));
    if (!gpu_ok(g))
        return;
    GLint buffers = 0;
    glGetProgramiv(p->id, GL_ACTIVE_UNIFORMS, &p->uniform_count);
    if (linked)
        glGetProgramInterfaceiv(p->id, GL_SHADER_STORAGE_BLOCK, GL_ACTIVE_RESOURCES, &buffers);
    if (!linked || p->uniform_count + buffers > MAX_UNIFORMS) {
        char log[900];
        glGetProgramInfoLog(p->id, sizeof log, NULL, log);
        glisk_error_set(&g->error, GLISK_ERROR_DEVICE, NULL, "program %s with %d uniforms: %s", p->name,
                        p->uniform_count, log);
        return;
    }
    if (compute)
        glGetProgramiv(p->id, GL_COMPUTE_WORK_GROUP_SIZE, p->group_size);
    list_uniforms(p);
    list_storage_buffers(p, buffers);
}

static void program_destroy(program *p)
{
    glDeleteProgram(p->id);
    free(p->macros);
    free(p);
}

static program *find_program(gpu *g, const char *name, const char *macros)
{
    for (program *p = g->programs; p; p = p->next)
        if (strcmp(p->name, name) == 0 && strcmp(p->macros, macros) == 0)
            return p;
    program *p = gpu_host_memory(g, 1, sizeof *p);
    if (!p)
        return NULL;
    p->name = name;
    p->macros = gpu_host_memory(g, strlen(macros) + 1, 1);
    if (p->macros) {
        memcpy(p->macros, macros, strlen(macros) + 1);
        link_program(g, p);
    }
    if (!gpu_ok(g)) {
        program_destroy(p);
        return NULL;
    }
    p->next = g->programs;
    g->programs = p;

    return p;
}

/* A #define line for each macro of the list. The caller frees them. */
static char *definitions(gpu *g, va_list list)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    for (const char *macro = g->common_macros; out && macro; macro = va_arg(list, const char *)) {
        for (int length; *(macro += strspn(macro, ",")); macro += length) {
            length = (int)strcspn(macro, ",");
            fprintf(out, "#define %.*s\n", length, macro);
        }
    }
    if ((!out || fclose(out) != 0) && gpu_ok(g))
        glisk_error_set(&g->error, GLISK_ERROR_MEMORY, NULL, "out of memory");
    return text;
}

void program_add_common_macro(gpu *g, const char *macro)
{
    size_t length = strlen(g->common_macros);
    snprintf(g->common_macros + length, sizeof g->common_macros - length, ",%s", macro);
}

void program_use(gpu *g, const char *name, ...)
{
    if (timeline_stamp_due(&g->queue))
        gpu_end_slice(g, NULL, NULL);
    va_list list;
    va_start(list, name);
    char *macros = definitions(g, list);
    va_end(list);
    g->current = gpu_ok(g) ? find_program(g, name, macros) : NULL;
    free(macros);
    if (!g->current)
        return;
    glUseProgram(g->current->id);
    for (GLint i = 0; i < g->current->uniform_count; i++)
        g->current->uniforms[i].set = false;
}

static const uniform *claim(gpu *g, const char *name)
{
    for (GLint i = 0; gpu_ok(g) && i < g->current->uniform_count; i++) {
        uniform *u = &g->current->uniforms[i];
        if (strcmp(u->name, name) == 0) {
            u->set = true;
            return u;
        }
    }
    return NULL;
}

void uniform_number(gpu *g, const char *name, double value)
{
    const uniform *u = claim(g, name);
    if (!u)
        return;
    if (u->type == GL_FLOAT)
        glUniform1f(u->location, (float)value);
    else if (u->type == GL_UNSIGNED_INT)
        glUniform1ui(u->location, (GLuint)value);
    else
        glUniform1i(u->location, (GLint)value);
}

void uniform_pair(gpu *g, const char *name, double x, double y)
{
    const uniform *u = claim(g, name);
    if (!u)
        return;
    if (u->type == GL_FLOAT_VEC2)
        glUniform2f(u->location, (float)x, (float)y);
    else
        glUniform2i(u->location, (GLint)x, (GLint)y);
}

void uniform_floats(gpu *g, const char *name, const float *values)
{
    const uniform *u = claim(g, name);
    if (!u)
        return;
    if (u->type == GL_FLOAT_MAT4)
        glUniformMatrix4fv(u->location, u->count, GL_FALSE, values);
    else if (u->type == GL_FLOAT_MAT3)
        glUniformMatrix3fv(u->location, u->count, GL_FALSE, values);
    else if (u->type == GL_FLOAT_VEC4)
        glUniform4fv(u->location, u->count, values);
    else
        glUniform3fv(u->location, u->count, values);
}

void uniform_texture(gpu *g, const char *name, texture value)
{
    const uniform *u = claim(g, name);
    if (!u)
        return;
    if (is_image(u->type))
        glBindImageTexture((GLuint)u->unit, value.id, 0, GL_FALSE, 0, GL_READ_WRITE, value.format);
    else if (u->type == GL_SHADER_STORAGE_BLOCK)
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, (GLuint)u->unit, value.buffer);
    else
        glBindTextureUnit((GLuint)u->unit, value.id);
}

void uniform_textures(gpu *g, const char *prefix, const char *const *names, const texture *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char name[sizeof((uniform *)NULL)->name];
        snprintf(name, sizeof name, "%s%s", prefix, names[i]);
        uniform_texture(g, name, values[i]);
    }
}

bool program_ready(gpu *g)
{
    for (GLint i = 0; gpu_ok(g) && i < g->current->uniform_count; i++)
        if (!g->current->uniforms[i].set)
            glisk_error_set(&g->error, GLISK_ERROR_DEVICE, NULL, "program %s was not given %s", g->current->name,
                            g->current->uniforms[i].name);
    if (!gpu_ok(g))
        return false;
    g->first_runs += !g->current->has_run;
    g->current->has_run = true;
    g->queue.work += THREADS_PER_CALL;
    return true;
}

static void sampler_reset_create(gpu *g)
{
    enum { SLOTS = 32 };
    program *sampler_reset = find_program(g, "reset_samplers", "");
    if (!sampler_reset)
        return;
    GLint units[SLOTS];
    for (int i = 0; i < SLOTS; i++)
        units[i] = SLOTS;
    glProgramUniform1iv(sampler_reset->id, glGetUniformLocation(sampler_reset->id, "slots"), SLOTS, units);
    glCreateBuffers(1, &g->no_groups);
    glNamedBufferStorage(g->no_groups, 3 * sizeof(GLuint), (const GLuint[3]){0}, 0);
    g->sampler_reset = sampler_reset;
}

/* Mesa sets no sampler state for a table, so its slot keeps that of whichever program last had a picture there, and
 * llvmpipe compiles a shader again for each mix of such leftovers. This makes them always the same. */
static void reset_samplers(gpu *g)
{
    if (!g->sampler_reset)
        sampler_reset_create(g);
    if (!g->sampler_reset)
        return;
    glUseProgram(g->sampler_reset->id);
    glBindBuffer(GL_DISPATCH_INDIRECT_BUFFER, g->no_groups);
    glDispatchComputeIndirect(0);
    glUseProgram(g->current->id);
}

static bool dispatch_ready(gpu *g, size_t threads)
{
    if (!program_ready(g))
        return false;
    g->queue.work += threads;
    if (g->device.software)
        reset_samplers(g);
    return true;
}

void program_run_indirect(gpu *g, texture table, size_t first, size_t most_threads)
{
    if (!dispatch_ready(g, most_threads))
        return;
    glBindBuffer(GL_DISPATCH_INDIRECT_BUFFER, table.buffer);
    glDispatchComputeIndirect((GLintptr)(first * sizeof(GLuint)));
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

void program_run(gpu *g, int width, int height)
{
    if (!dispatch_ready(g, (size_t)width * height))
        return;
    const GLint *group = g->current->group_size;
    glDispatchCompute((GLuint)((width + group[0] - 1) / group[0]), (GLuint)((height + group[1] - 1) / group[1]), 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

void program_dispatch(gpu *g, int width, int height)
{
    uniform_pair(g, "size", width, height);
    program_run(g, width, height);
}

void programs_destroy(gpu *g)
{
    if (g->sampler_reset)
        glDeleteBuffers(1, &g->no_groups);
    while (g->programs) {
        program *p = g->programs;
        g->programs = p->next;
        program_destroy(p);
    }
}
