/* Names as other systems spell them: macOS decomposes accents, and it and Windows ignore letter case. */
#ifndef GLISK_ASSETS_STORE_NAMES_H
#define GLISK_ASSETS_STORE_NAMES_H

#include <stdbool.h>

bool name_is_ascii(const char *name);

/* Whether they differ at most in how accents are composed. */
bool name_equal(const char *a, const char *b);

/* The rest return a copy for the caller to free, or NULL when out of memory. A name that is not UTF-8 stays as it is.
 */

/* In Unicode's normalization form C. */
char *name_composed(const char *name);

/* The same, and case-folded. */
char *name_folded(const char *name);

/* In normalization form D. */
char *name_decomposed(const char *name);

#endif
