/* The encoding is unambiguous: `reads` and the table fix the order of the values, every value has a fixed size or says
 * its own, and a collection marks each item and its end. */
#include <string.h>

#include "request/field.h"

/* Many objects share a material, so the digests of the last few are kept, each at a place that its address chooses. */
enum { REMEMBERED_MATERIALS = 127 };

typedef struct {
    const material_spec *spec;
    unsigned reads;
    digest values;
} material_digest;

typedef struct {
    const glisk_request *request;
    material_digest *materials;
    hasher *hash;
} hash_walk;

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
        if (type->tag_size != sizeof(bool) || *(const bool *)member)
            hasher_add(hash, member + skipped, type->size - skipped);
    }
}

static void hash_group(const field_group *group, const char *record, unsigned reads, hash_walk walk);

static void hash_material(const material_spec *spec, unsigned reads, hash_walk walk)
{
    if (!(reads & READS_STATIC_MATERIALS))
        return;
    material_digest *known = &walk.materials[(uintptr_t)spec / sizeof *spec % REMEMBERED_MATERIALS];
    if (known->spec != spec || known->reads != reads) {
        hasher values = hasher_begin();
        hash_group(&material_group, (const char *)spec, reads, (hash_walk){.hash = &values});
        *known = (material_digest){spec, reads, hasher_end(&values)};
    }
    hasher_add(walk.hash, &known->values, sizeof known->values);
}

/* An item that is not asked for leaves no trace, not even in a count. */
static void hash_collection(const field *row, const char *record, unsigned reads, hash_walk walk)
{
    const field_group *group = row->group;
    any_list items = collection_items(row, record);
    unsigned present = items.count ? group_reads(group) : 0;
    for (size_t i = 0; i < items.count; i++) {
        const void *item = items.values + i * group->size;
        unsigned wanted = (group->hashed ? group->hashed(item, reads) : reads) & present;
        if (!wanted)
            continue;
        hasher_add(walk.hash, &wanted, sizeof wanted);
        hasher_add_text(walk.hash, *(const char *const *)item);
        hash_group(group, item, wanted, walk);
    }
    const unsigned end = 0;
    hasher_add(walk.hash, &end, sizeof end);
}

static digest objects_digest(const field *row, const glisk_request *request, unsigned reads)
{
    material_digest materials[REMEMBERED_MATERIALS] = {0};
    hasher hash = hasher_begin();
    hash_collection(row, (const char *)request, reads, (hash_walk){request, materials, &hash});
    return hasher_end(&hash);
}

/* The objects are most of a large request, and most keys read them, so they are walked once for each bit. */
static void hash_objects(const field *row, unsigned reads, hash_walk walk)
{
    object_digests own = {.lock = PTHREAD_MUTEX_INITIALIZER},
                   *digests = walk.request->digests ? walk.request->digests : &own;
    unsigned relevant = group_reads(row->group) | READS_DYNAMIC_SHAPES | READS_DYNAMIC_MATERIALS;
    pthread_mutex_lock(&digests->lock);
    for (unsigned i = 0; i < READS_BITS; i++) {
        if (!(reads & relevant & 1U << i))
            continue;
        if (!(digests->known & 1U << i))
            digests->by_bit[i] = objects_digest(row, walk.request, 1U << i);
        digests->known |= 1U << i;
        hasher_add(walk.hash, &digests->by_bit[i], sizeof(digest));
    }
    pthread_mutex_unlock(&digests->lock);
}

/* The rows of other variants hold their defaults, so they are left out wherever the variant is hashed with them. */
static void hash_group(const field_group *group, const char *record, unsigned reads, hash_walk walk)
{
    bool inherits = group->inherits && group->inherits(record);
    unsigned variant = record_variant(group, record);
    for (const field *row = group->rows; row->name; row++) {
        const void *member = record + row->offset;
        if (!row->group && !(row->reads & reads))
            continue;
        if (!field_applies(row, variant) && row->reads & group->rows->reads)
            continue;
        if (inherits && row->reads & reads)
            hasher_add(walk.hash, record + row->given_offset, sizeof(bool));
        if (row->type == &field_section)
            hash_group(row->group, member, reads, walk);
        else if (row->type == &field_collection && walk.request && member == &walk.request->objects)
            hash_objects(row, reads, walk);
        else if (row->type == &field_collection)
            hash_collection(row, record, reads, walk);
        else if (row->type == &field_material)
            hash_material(*(const material_spec *const *)member, reads, walk);
        else
            hash_value(row->type, member, walk.hash);
    }
}

void request_hash(const glisk_request *request, unsigned reads, hasher *hash)
{
    hasher_add(hash, &reads, sizeof reads);
    hash_group(&request_group, (const char *)request, reads, (hash_walk){.request = request, .hash = hash});
}

void material_spec_hash(const material_spec *spec, hasher *hash)
{
    hasher_add(hash, &spec->given, sizeof spec->given);
    hash_group(&material_group, (const char *)spec, READS_STATIC_MATERIALS, (hash_walk){.hash = hash});
}
