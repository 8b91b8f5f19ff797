#ifndef GLISK_COMMON_EMBED_H
#define GLISK_COMMON_EMBED_H

/* Has the assembler put a file below server/ into the program, as a string. The Makefile must name the dependency. */
#define EMBED(name, file)                                                                                              \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"server/" file "\"\n.byte 0\n.popsection");                     \
    extern const char name[] __attribute__((visibility("hidden"))) /* NOLINT(bugprone-macro-parentheses) */

#endif
