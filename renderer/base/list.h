/* Arrays from malloc that grow one item at a time. Their room follows from their count, so it need not be kept. */
#ifndef GLISK_BASE_LIST_H
#define GLISK_BASE_LIST_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Makes room for one more item in the array whose pointer lies at `items`. False when out of memory. */
static inline bool list_reserve(void *items, size_t count, size_t item_size)
{
    if (count & (count - 1))
        return true;
    void *array;
    memcpy(&array, items, sizeof array);
    array = reallocarray(array, count ? 2 * count : 1, item_size);
    if (array)
        memcpy(items, &array, sizeof array);
    return array != NULL;
}

#define LIST_APPEND(items, count, item)                                                                                \
    (list_reserve(&(items), (count), sizeof *(items)) ? ((items)[(count)++] = (item), true) : false)

#endif
