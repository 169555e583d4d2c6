/* The edits that a compiled kernel needs before a driver sees it. */
#ifndef GR_RUN_SPIRV_H
#define GR_RUN_SPIRV_H

#include "base/arena.h"

/* Works in place, on `length` words followed by a zero. Returns the new length. */
size_t gr_adapt_spirv(uint32_t *code, size_t length, bool float_atomics);

#endif
