/* File names as other systems spell them: macOS decomposes accents, and it and Windows ignore letter case. */
#ifndef GLISK_ASSETS_NAMES_H
#define GLISK_ASSETS_NAMES_H

/* Both return a copy for the caller to free, or NULL when out of memory. A name that is not UTF-8 stays as it is. */

/* In Unicode's normalization form C. */
char *name_composed(const char *name);

/* The same, and case-folded. */
char *name_folded(const char *name);

#endif
