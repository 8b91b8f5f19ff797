/* Finds a request's assets by walking the field table, so that a new row is never forgotten. */
#include "request/field.h"

/* The variants that can name an asset, as their ONLY bits. */
static unsigned variants_with_assets(const field_group *group)
{
    unsigned variants = 0;
    for (const field *row = group->rows; row->name; row++)
        if (row->type == &field_asset || row->type == &field_section || row->type == &field_collection)
            variants |= row->only ? row->only : ~0U;
    return variants;
}

static bool visit_group(const field_group *group, const char *record, asset_visitor *visit, void *context)
{
    bool going = true;
    for (const field *row = group->rows; going && row->name; row++) {
        const void *member = record + row->offset;
        if (row->type == &field_section)
            going = visit_group(row->group, member, visit, context);
        else if (row->type == &field_asset && ((const asset_ref *)member)->reference)
            going = visit(member, row->holds, context);
        any_list items = row->type == &field_collection ? collection_items(row, record) : (any_list){0};
        unsigned variants = items.count ? variants_with_assets(row->group) : 0;
        for (size_t i = 0; going && i < items.count; i++) {
            const char *item = items.values + i * row->group->size;
            going = !(record_variant(row->group, item) & variants) || visit_group(row->group, item, visit, context);
        }
    }
    return going;
}

bool material_spec_each_asset(const material_spec *spec, asset_visitor *visit, void *context)
{
    return visit_group(&material_group, (const char *)spec, visit, context);
}

bool request_each_asset(const glisk_request *request, asset_visitor *visit, void *context)
{
    return visit_group(&request_group, (const char *)request, visit, context) &&
           material_spec_each_asset(&request->default_material, visit, context);
}
