#include "workers/sequences.h"

enum { MOST_BYTES = 1 << 30 };

int sequences_count(const sequence_table *table)
{
    return __builtin_popcount(table->running);
}

bool sequences_have_room(const sequence_table *table, uint64_t bytes, uint64_t memory_bytes)
{
    for (size_t i = 0; i < GLISK_MAX_SEQUENCES; i++)
        bytes += table->bytes[i];
    int count = sequences_count(table);
    return count == 0 || (count < GLISK_MAX_SEQUENCES && bytes <= MOST_BYTES && bytes <= memory_bytes / 4);
}

uint64_t sequences_begin(sequence_table *table, uint64_t bytes)
{
    unsigned place = (unsigned)__builtin_ctz(~table->running);
    table->running |= 1U << place;
    table->ended &= ~(1U << place);
    table->bytes[place] = bytes;
    return place + 1;
}

void sequences_end(sequence_table *table, uint64_t number)
{
    table->running &= ~(1U << (number - 1));
    table->ended |= 1U << (number - 1);
    table->bytes[number - 1] = 0;
}
