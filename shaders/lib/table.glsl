// Declares a table, and NAME_at(), which reads a texel of it. It is a buffer texture, which llvmpipe reads fastest. But a
// stage has only 32 samplers, so a program that needs more gets STORAGE_TABLES, and then it is a storage buffer. Every
// driver has 12 of those. TABLE_RGB is for three words to a texel.

#ifdef STORAGE_TABLES

#define TABLE(Sampler, Texel, name) \
    layout(std430) readonly buffer name { Texel name##_texels[]; }; \
    Texel name##_at(int i) { return uint(i) < uint(name##_texels.length()) ? name##_texels[i] : Texel(0); }
#define TABLE_RGB(Sampler, Texel, Word, name) \
    layout(std430) readonly buffer name { Word name##_words[]; }; \
    Texel name##_at(int i) { return uint(i) < uint(name##_words.length() / 3) ? Texel(name##_words[3 * i], name##_words[3 * i + 1], name##_words[3 * i + 2]) : Texel(0); }

#else

#define TABLE(Sampler, Texel, name) \
    uniform Sampler name; \
    Texel name##_at(int i) { return Texel(texelFetch(name, i)); }
#define TABLE_RGB(Sampler, Texel, Word, name) TABLE(Sampler, Texel, name)

#endif
