/* The form of the field table. Its rows (fields_*.c) drive parsing, defaults, messages, the JSON Schema, the manual
 * and cache keys. A new setting is a member in request.h and a row; a new kind of value is a field_type. */
#ifndef GLISK_REQUEST_FIELD_H
#define GLISK_REQUEST_FIELD_H

#include "request/json.h"
#include "request/request.h"

typedef struct field field;
typedef struct field_type field_type;
typedef struct field_group field_group;

typedef struct {
    glisk_request *request;
    const glisk_limits *limits;
    glisk_error *error;
} request_reader;

/* One kind of value. In `words` and `schema`, <range> and <choices> stand for the row's own. */
struct field_type {
    const char *words;  /* completes "it must be ..." */
    const char *schema; /* JSON Schema keywords, with ' for " */
    bool (*read)(request_reader *reader, const field *row, const json_place *at, void *member);
    size_t size;                                    /* of the member, which is hashed as its bytes */
    void (*hash)(const void *member, hasher *hash); /* unless this says how */
    size_t tag_size;         /* of a flag or an enum before the member's doubles; the padding between is not hashed */
    const field_type *inner; /* what read_optional and read_list read */
};

typedef struct {
    double min, max;
} field_range;

struct field {
    const char *name;
    const field_type *type;
    size_t offset;       /* of the member, in the record that the row's group fills */
    const char *initial; /* the default, as JSON; without one the member is zero */
    field_range range;   /* of each number in the value */
    const char *unit, *help;
    unsigned reads;             /* its request_reads bit; none if no picture depends on it */
    unsigned only;              /* a bit for each variant that has this field; none for all */
    asset_kind holds;           /* what an asset's file is */
    bool required;              /* in the variants that have it */
    const char *const *choices; /* in the order of the member's enum, ended by NULL */
    const char *limit;          /* the glisk_limits value that bounds this number, or this collection's size */
    const field_group *group;   /* the rows of a section, of a collection's items or of the material referred to */
    size_t count_offset;        /* of a collection's count */
    size_t given_offset;        /* of a bool that is set when the field is written, if there is one */
};

/* The fields of one JSON object. The record of a collection's item starts with its name. */
struct field_group {
    const field *rows; /* ended by a row with no name; read in this order */
    size_t size;       /* of a collection's item */
    bool has_variants; /* the first row is a choice (required, or the first by default) of which rows apply */
    /* Rules between fields, run once the record is filled, and what JSON Schema can say of them. */
    bool (*check)(request_reader *reader, const json_place *at, void *record);
    const char *schema;
    /* Which rows of a collection's item are hashed, given the bits asked for. Without it, those bits. */
    unsigned (*hashed)(const void *record, unsigned reads);
    /* Whether a field that is left out may differ from its default, so that which are given is hashed too. */
    bool (*inherits)(const void *record);
};

/* How a row starts: its name, type and member. */
#define FIELD(key, kind, record, member) .name = (key), .type = &field_##kind, .offset = offsetof(record, member)
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define ONLY(variant) (1U << (variant))

/* Bounds that keep products of these values finite in single precision. */
#define RANGE(least, most) .range = {(least), (most)}
#define COORDINATE RANGE(-1e9, 1e9), .unit = "m"
#define LENGTH RANGE(1e-9, 1e9), .unit = "m"
#define ANGLE RANGE(-1e6, 1e6), .unit = "degrees"
#define RADIANCE RANGE(0, 1e9), .unit = "cd/m²"

enum { MATERIAL_FILE_VERSION = 1 };

/* The table. */
extern const field_group request_group, scene_group, shading_group, material_group, override_group, light_group,
    screen_group, camera_group;
extern const char *const image_names[];

/* read.c */
extern const field_type field_section, field_collection;
/* types_number.c */
extern const field_type field_number, field_optional_number, field_integer, field_vector, field_optional_vector,
    field_direction, field_size, field_plane_size, field_uv_scale, field_interval, field_ior, field_scale,
    field_rotation, field_matrix, field_doubles, field_floats, field_indices;
/* types_word.c */
extern const field_type field_flag, field_optional_flag, field_flag_or_word, field_note, field_text, field_label,
    field_choice, field_color, field_optional_color, field_color_alpha, field_background, field_thickness,
    field_exposure, field_asset, field_material, field_names, field_images, field_formats;

/* Fills a record with its group's defaults. */
bool group_reset(request_reader *reader, const field_group *group, void *record);

/* The variant that a JSON object asks for, as its ONLY bit; all bits if it names none that is known. */
unsigned group_variant(const field_group *group, const cJSON *object);

/* The same for a record that has been read. */
static inline unsigned record_variant(const field_group *group, const char *record)
{
    return group->has_variants ? ONLY(*(const int *)(record + group->rows->offset)) : ~0U;
}

const field *group_find(const field_group *group, const char *name, unsigned variant);

static inline bool field_applies(const field *row, unsigned variant)
{
    return !row->only || (row->only & variant);
}

/* What the table knows of a place in a request. */
typedef struct {
    const field *row;         /* NULL at the root, at a collection's item, and off the table */
    const field_group *group; /* of the object here, or of the items of the collection here */
} field_position;

field_position field_step(field_position from, const char *key, unsigned variant);

/* Finds the item of a collection that the string at `at` names, or fails with the nearest name. */
const void *collection_find(request_reader *reader, const json_place *at, const char *noun, const void *items,
                            size_t count, size_t item_size);

/* Each fails by saying what the row takes. */
bool read_number(request_reader *reader, const field *row, const json_place *at, void *number);
bool read_numbers(request_reader *reader, const field *row, const json_place *at, size_t count, double *numbers);
bool read_mismatch(request_reader *reader, const field *row, const json_place *at);

/* Readers for a type with an `inner` one: of a member that starts with `given`, and of a list that is not empty. */
bool read_optional(request_reader *reader, const field *row, const json_place *at, void *member);
bool read_list(request_reader *reader, const field *row, const json_place *at, void *member);

/* The layout that the lists of request.h share. */
typedef struct {
    char *values;
    size_t count;
} any_list;

any_list collection_items(const field *row, const char *record);

/* In a group's `check`: fails at the member `key` of the object `at`. */
#define REFUSE(key, ...)                                                                                               \
    json_fail(reader->error, GLISK_ERROR_INVALID, (json_place[]){json_member(at, key)}, __VA_ARGS__)

/* In a group's `check`: fails at the first of `others`, ended by NULL, that is written beside `key`. */
bool read_excludes(request_reader *reader, const json_place *at, const char *key, const char *const *others);
#define EXCLUDES(key, ...) read_excludes(reader, at, key, (const char *const[]){__VA_ARGS__, NULL})

/* Splits a matrix that field_matrix has read into the lengths of its axes, the first negative if it mirrors,
 * and a unit quaternion. */
void matrix_split(const double matrix[16], double scale[3], double rotation[4]);

/* Fails unless `amount` of `what` is within the named limit. */
bool read_within_limit(request_reader *reader, const json_place *at, const char *limit, double amount,
                       const char *what);

/* Memory that the request owns; NULL, with the error set, when there is none. */
void *read_allocate(request_reader *reader, size_t count, size_t item_size);
const char *read_keep_text(request_reader *reader, const char *text);

/* describe.c: a type's `words` or `schema` for one row. `mark` goes around each choice. */
typedef struct {
    char text[1024];
} phrase;
phrase field_words(const field *row, const char *mark);
phrase field_expand_schema(const field *row, const char *keywords);
/* The choices that have a bit in `mask`, as "a, b or c". */
phrase choices_words(const char *const *choices, unsigned mask, const char *mark);

#endif
