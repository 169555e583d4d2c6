/* Writes a store's splats in further formats, whose writers need them all at once. */
#pragma once

#include "io/splat_exports.h"
#include "splats/cells/splat_store.h"

/* The splats stay on the disk, in a scratch file that is mapped into memory. */
gr_status store_export(gr_host *host, const splat_store *store, const splat_writer *writer,
                       const splat_exports *exports);
