/* Stands in for libEGL.so.1, and makes the real driver, REAL_EGL, as unforgiving as OpenGL lets a driver be:
 *
 * - Every uniform that a program's source can reach is active, by glslang's reflection.
 * - A program fails to link past the least limits of NVIDIA, AMD and Intel.
 * - A program that draws fails to link unless its position is invariant.
 * - New textures and buffers are full of NaN. */
#include <dlfcn.h>
#include <glad/gl.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <list>
#include <map>
#include <string>
#include <vector>

namespace
{

constexpr int MOST_IMAGES = 8;     /* NVIDIA */
constexpr int MOST_SAMPLERS = 32;  /* all three */
constexpr int MOST_BUFFERS = 12;   /* Intel */
constexpr int MOST_UNIFORMS = 256; /* of four components: the least that OpenGL 4.5 allows */
constexpr int MOST_GROUP_SIZE = 1024;

using function = void();

function *real_function(const char *name)
{
    static auto *find = (function * (*)(const char *)) dlsym(dlopen(REAL_EGL, RTLD_LAZY), "eglGetProcAddress");
    return find(name);
}

#define REAL(name) ((decltype(glad_##name))real_function(#name))

struct Uniform {
    std::string name;
    GLenum type;
    GLint count;
};

struct Program {
    std::vector<GLuint> shaders;
    std::vector<Uniform> uniforms;
    std::string fault;
};

std::map<GLuint, std::string> sources;
std::map<GLuint, Program> programs;

void count_uniforms(const glslang::TProgram &linked, Program &program)
{
    int images = 0, samplers = 0, vectors = 0;
    for (int i = 0; i < linked.getNumUniformVariables(); i++) {
        const glslang::TObjectReflection &found = linked.getUniform(i);
        auto type = (GLenum)found.glDefineType;
        program.uniforms.push_back({found.name, type, found.size});
        if (type >= GL_IMAGE_1D && type <= GL_UNSIGNED_INT_IMAGE_2D_MULTISAMPLE_ARRAY)
            images += found.size;
        else if ((type >= GL_SAMPLER_1D && type <= GL_SAMPLER_2D_RECT_SHADOW) ||
                 (type >= GL_SAMPLER_1D_ARRAY && type <= GL_UNSIGNED_INT_SAMPLER_BUFFER &&
                  (type < GL_UNSIGNED_INT_VEC2 || type > GL_UNSIGNED_INT_VEC4)))
            samplers += found.size;
        else
            vectors += found.size * (type == GL_FLOAT_MAT4 ? 4 : type == GL_FLOAT_MAT3 ? 3 : 1);
    }
    unsigned group = linked.getLocalSize(0) * linked.getLocalSize(1) * linked.getLocalSize(2);
    if (images > MOST_IMAGES || samplers > MOST_SAMPLERS || vectors > MOST_UNIFORMS || group > MOST_GROUP_SIZE ||
        linked.getNumBufferBlocks() > MOST_BUFFERS)
        program.fault += "past a limit: " + std::to_string(images) + " images, " + std::to_string(samplers) +
                         " samplers, " + std::to_string(linked.getNumBufferBlocks()) + " buffers, " +
                         std::to_string(vectors) + " vectors";
}

void reflect(Program &program)
{
    static const bool ready = glslang::InitializeProcess();
    std::list<glslang::TShader> stages;
    glslang::TProgram linked;
    for (GLuint shader : program.shaders) {
        GLint kind = 0;
        REAL(glGetShaderiv)(shader, GL_SHADER_TYPE, &kind);
        const char *text = sources[shader].c_str();
        glslang::TShader &stage = stages.emplace_back(kind == GL_COMPUTE_SHADER  ? EShLangCompute
                                                      : kind == GL_VERTEX_SHADER ? EShLangVertex
                                                                                 : EShLangFragment);
        stage.setStrings(&text, 1);
        if (!stage.parse(GetDefaultResources(), 450, false, EShMsgDefault))
            program.fault += stage.getInfoLog();
        if (kind == GL_VERTEX_SHADER && !strstr(text, "invariant gl_Position"))
            program.fault += "its depths may differ from another program's";
        linked.addShader(&stage);
    }
    if (ready && program.fault.empty() && linked.link(EShMsgDefault) &&
        linked.buildReflection(EShReflectionSeparateBuffers))
        count_uniforms(linked, program);
    else
        program.fault += " (glslang)";
}

void shader_source(GLuint shader, GLsizei count, const GLchar *const *texts, const GLint *lengths)
{
    sources[shader] = texts[0];
    REAL(glShaderSource)(shader, count, texts, lengths);
}

GLuint create_program()
{
    GLuint id = REAL(glCreateProgram)();
    programs[id] = {};
    return id;
}

void attach_shader(GLuint program, GLuint shader)
{
    programs[program].shaders.push_back(shader);
    REAL(glAttachShader)(program, shader);
}

void link_program(GLuint program)
{
    reflect(programs[program]);
    REAL(glLinkProgram)(program);
}

void get_program(GLuint program, GLenum what, GLint *value)
{
    REAL(glGetProgramiv)(program, what, value);
    if (what == GL_LINK_STATUS && !programs[program].fault.empty())
        *value = GL_FALSE;
    if (what == GL_ACTIVE_UNIFORMS)
        *value = (GLint)programs[program].uniforms.size();
}

void get_program_log(GLuint program, GLsizei room, GLsizei *length, GLchar *log)
{
    REAL(glGetProgramInfoLog)(program, room, length, log);
    if (!programs[program].fault.empty())
        snprintf(log, room, "%s", programs[program].fault.c_str());
}

/* One that the real driver dropped has the location -1, and setting that does nothing. */
void get_active_uniform(GLuint program, GLuint index, GLsizei room, GLsizei *length, GLint *count, GLenum *type,
                        GLchar *name)
{
    const Uniform &uniform = programs[program].uniforms.at(index);
    int written = snprintf(name, room, "%s", uniform.name.c_str());
    if (length)
        *length = std::min(written, room - 1);
    *count = uniform.count;
    *type = uniform.type;
}

void texture_storage(GLuint texture, GLsizei levels, GLenum format, GLsizei width, GLsizei height)
{
    REAL(glTextureStorage2D)(texture, levels, format, width, height);
    GLint kind = 0;
    REAL(glGetTextureLevelParameteriv)(texture, 0, GL_TEXTURE_RED_TYPE, &kind);
    const GLuint ones[] = {~0U, ~0U, ~0U, ~0U}; /* as floats, NaN */
    GLenum layout = kind == GL_NONE ? GL_DEPTH_COMPONENT : kind == GL_UNSIGNED_INT ? GL_RGBA_INTEGER : GL_RGBA;
    for (int level = 0; level < levels; level++)
        REAL(glClearTexImage)(texture, level, layout, kind == GL_FLOAT ? GL_FLOAT : GL_UNSIGNED_INT, ones);
}

void buffer_storage(GLuint buffer, GLsizeiptr size, const void *data, GLbitfield flags)
{
    std::vector<unsigned char> ones(data ? 0 : size, 0xff);
    REAL(glNamedBufferStorage)(buffer, size, data ? data : ones.data(), flags);
}

} // namespace

extern "C" function *eglGetProcAddress(const char *name)
{
    static const std::map<std::string, function *> replaced = {
        {"glShaderSource", (function *)shader_source},
        {"glCreateProgram", (function *)create_program},
        {"glAttachShader", (function *)attach_shader},
        {"glLinkProgram", (function *)link_program},
        {"glGetProgramiv", (function *)get_program},
        {"glGetProgramInfoLog", (function *)get_program_log},
        {"glGetActiveUniform", (function *)get_active_uniform},
        {"glTextureStorage2D", (function *)texture_storage},
        {"glNamedBufferStorage", (function *)buffer_storage},
    };
    auto found = replaced.find(name);
    return found == replaced.end() ? real_function(name) : found->second;
}
