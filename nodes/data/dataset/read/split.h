/* A capture's training and test views. */
#pragma once

#include "common/share.h"
#include "data/dataset/capture/capture.h"

typedef struct view_split {
    const scene_capture *capture;
    size_t *views; /* indices into the capture; the caller frees them, also after a failure */
    uint32_t count;
    bool is_test;
    bool by_step;  /* test views follow the steps, and not the iterations */
    uint32_t seed; /* of the training views' order */
    bool streamed;
    /* Where the photos are too many for memory; else 0. */
    uint32_t slots;  /* how many are kept */
    uint32_t window; /* of those, how many the steps draw on */
    uint32_t reuse;  /* how often each is used before the next takes its place */
} view_split;

/* Without `test_every`, takes the capture's own split or, if it has none, every eighth view. */
bool split_views(const scene_capture *capture, const uint32_t *test_every, view_split *train,
                 view_split *test, io_report *report);
/* Drops the views that a JSON list of names lacks. The others stay in their splits. */
bool split_keep_listed(const char *path, view_split *train, view_split *test, io_report *report);
void split_keep_share(view_split *split, work_share share);
const capture_view *split_view(const view_split *split, uint32_t item);
/* The size of its photos with their opacities: of all, and of those in memory. */
double split_image_bytes(const view_split *split);
double split_kept_bytes(const view_split *split);
/* Gives it a window if its photos take more than `bytes`. */
void split_fit_memory(view_split *split, double bytes, uint32_t reuse);
/* The item that a reader sees. */
uint32_t split_pick(const view_split *split, uint32_t step, uint32_t iteration);
/* How many of the training views so many steps use. */
uint32_t split_count_used(const view_split *split, uint32_t steps);

/* The order in which training visits the views. Every `count` steps from 0 visit each item once, in
 * a new order each time. The first `count` iterations of one step all differ. Keeps no state, so
 * steps can be replayed. */
uint32_t shuffle_pick(uint32_t seed, uint32_t count, uint32_t step, uint32_t iteration);
