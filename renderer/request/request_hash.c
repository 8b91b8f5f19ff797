/* The encoding is unambiguous: `reads` and the table fix the order of the values, every value has a fixed size or says
 * its own, and a collection marks each item and its end. */
#include <string.h>

#include "request/field.h"

static unsigned group_reads(const field_group *group)
{
    unsigned reads = 0;
    for (const field *row = group->rows; row->name; row++)
        reads |= row->group ? group_reads(row->group) : row->reads;
    return reads;
}

static void hash_value(const field_type *type, const char *member, hasher *hash)
{
    if (type->hash) {
        type->hash(member, hash);
    } else if (type->read == read_list) {
        any_list list;
        memcpy(&list, member, sizeof list);
        hasher_add(hash, &list.count, sizeof list.count);
        if (list.count)
            hasher_add(hash, list.values, list.count * type->inner->size);
    } else {
        size_t skipped = type->tag_size ? sizeof(double) : 0;
        hasher_add(hash, member, type->tag_size);
        hasher_add(hash, member + skipped, type->size - skipped);
    }
}

static void hash_group(const field_group *group, const char *record, unsigned reads, hasher *hash);

/* An item that is not asked for leaves no trace, not even in a count. */
static void hash_collection(const field *row, const char *record, unsigned reads, hasher *hash)
{
    const field_group *group = row->group;
    any_list items = collection_items(row, record);
    unsigned present = group_reads(group);
    for (size_t i = 0; i < items.count; i++) {
        const void *item = items.values + i * group->size;
        unsigned wanted = (group->hashed ? group->hashed(item, reads) : reads) & present;
        if (!wanted)
            continue;
        hasher_add(hash, &wanted, sizeof wanted);
        hasher_add_text(hash, *(const char *const *)item);
        hash_group(group, item, wanted, hash);
    }
    const unsigned end = 0;
    hasher_add(hash, &end, sizeof end);
}

static void hash_group(const field_group *group, const char *record, unsigned reads, hasher *hash)
{
    bool inherits = group->inherits && group->inherits(record);
    for (const field *row = group->rows; row->name; row++) {
        const void *member = record + row->offset;
        if (inherits && row->reads & reads)
            hasher_add(hash, record + row->given_offset, sizeof(bool));
        if (row->type == &field_section)
            hash_group(row->group, member, reads, hash);
        else if (row->type == &field_collection)
            hash_collection(row, record, reads, hash);
        else if (row->type == &field_material)
            hash_group(row->group, (const char *)*(const material_spec *const *)member, reads, hash);
        else if (row->reads & reads)
            hash_value(row->type, member, hash);
    }
}

void request_hash(const glisk_request *request, unsigned reads, hasher *hash)
{
    hasher_add(hash, &reads, sizeof reads);
    hash_group(&request_group, (const char *)request, reads, hash);
}

void material_spec_hash(const material_spec *spec, hasher *hash)
{
    hasher_add(hash, &spec->given, sizeof spec->given);
    hash_group(&material_group, (const char *)spec, READS_STATIC_MATERIALS, hash);
}
