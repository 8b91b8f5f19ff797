/* The rules between fields, one function for each group that has any. See field_group.check. */
#ifndef GLISK_REQUEST_CHECKS_H
#define GLISK_REQUEST_CHECKS_H

#include "request/field.h"

bool check_scene(request_reader *reader, const json_place *at, void *record);
bool check_camera(request_reader *reader, const json_place *at, void *record);
bool check_object(request_reader *reader, const json_place *at, void *record);
bool check_light(request_reader *reader, const json_place *at, void *record);
bool check_probe(request_reader *reader, const json_place *at, void *record);
bool check_global(request_reader *reader, const json_place *at, void *record);
bool check_request(request_reader *reader, const json_place *at, void *record);

#endif
