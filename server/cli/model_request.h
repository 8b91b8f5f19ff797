/* The requests that stand for a model that is named on the command line. */
#ifndef GLISK_CLI_MODEL_REQUEST_H
#define GLISK_CLI_MODEL_REQUEST_H

#include <stdbool.h>

typedef enum { MODEL_ALONE, MODEL_AS_PRODUCT_SHOT } model_setting;

/* By its extension, in any letter case, or by its being an asset id. */
bool operand_is_model(const char *operand);

/* The request's text, in which the model is the object `model`. The caller frees it; NULL if memory ran out. */
char *model_request(const char *asset, model_setting setting);

#endif
