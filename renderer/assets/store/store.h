/* The store on disk, in DATA_DIR/store:
 *
 *   format       the version of this layout
 *   sha256/HEX   an asset, whose modification time is its last use
 *   incoming/    uploads under way. Each is locked by its writer, so one that is unlocked was left by a crash.
 *   ledger       the bytes in sha256/. Whoever adds or removes a name holds the lock on this file.
 *
 * The ledger saves a count at each upload. It is raised before an asset appears and never lowered, so it errs only
 * upward, and it is counted afresh before anything is refused. */
#ifndef GLISK_ASSETS_STORE_STORE_H
#define GLISK_ASSETS_STORE_STORE_H

#include "base/hash.h"
#include "glisk/store.h"

/* Descriptors of the three. */
typedef struct {
    int assets, incoming, ledger;
} store;

glisk_asset_id store_id_of(const digest *content);
digest store_digest_of(const glisk_asset_id *id);
const char *store_file_name(const glisk_asset_id *id);

/* Whether the open file can be read, and hashes to `id`. Its offset stays where it is. */
bool store_file_is_whole(int file, const glisk_asset_id *id);

/* It counts as missing, so that a client sends it again. */
bool store_fail_damaged(const glisk_asset_id *id, const char *pointer, glisk_error *error);

/* Opens the store for writing, and makes it if need be. The caller calls store_close, also on failure. */
bool store_prepare(const char *data_dir, store *disk, glisk_error *error);
void store_close(store *disk);

/* These two set errno. */
bool store_lock(const store *disk);
void store_unlock(const store *disk);

/* The rest need the lock. store_sweep removes abandoned uploads, and returns the bytes of the others. */
uint64_t store_sweep(const store *disk);

/* Whether `wanted` more bytes fit; if not, errno is 0 or says what went wrong. `claim` enters them in the ledger. */
bool store_has_room(const store *disk, uint64_t wanted, uint64_t quota, bool claim);

/* Reports errno. */
bool store_fail_write(glisk_error *error);

#endif
