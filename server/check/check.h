/* The self-check: renders the scenes of scenes.json, whose answers are known from physics, in a sandboxed worker. */
#ifndef GLISK_CHECK_CHECK_H
#define GLISK_CHECK_CHECK_H

#include "workers/pool.h"

/* `desc` has one device. Prints a line for each scene and for each difference, and returns whether there was none. */
bool check_device(const pool_desc *desc);

#endif
