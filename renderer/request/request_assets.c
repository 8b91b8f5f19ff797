/* Finds a request's assets by walking the field table, so that a new row is never forgotten. */
#include "request/field.h"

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
        for (size_t i = 0; going && i < items.count; i++)
            going = visit_group(row->group, items.values + i * row->group->size, visit, context);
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
