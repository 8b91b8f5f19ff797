/* Reads a model once for each content of it and its side files. */
#ifndef GLISK_ASSETS_MODEL_CACHE_H
#define GLISK_ASSETS_MODEL_CACHE_H

#include "assets/model/model.h"
#include "assets/store/asset_cache.h"

/* `content` goes in as the file's own and comes out covering its side files too. The cache owns the model. */
const model *model_cache_load(asset_cache *cache, const asset_ref *asset, digest *content, glisk_error *error);

#endif
