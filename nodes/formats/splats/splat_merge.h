/* Coarser levels of detail, in which one splat stands for several neighbours. */
#pragma once

#include "formats/splats/splat_set.h"

/* Halves their number, rounded up, and does so in every part of the model alike. */
bool splat_set_merge_half(splat_set *splats, io_report *report);
