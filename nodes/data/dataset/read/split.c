#include "data/dataset/read/split.h"

#include "data/dataset/capture/random.h"
#include "formats/json/json_file.h"

enum { DEFAULT_TEST_EVERY = 8, LEAST_SLOTS = 4 };

static void split_as_listed(view_split *train, view_split *test, io_report *report)
{
    const scene_capture *capture = train->capture;
    view_counter in_both = {0};
    for (size_t i = 0; i < capture->view_count; i++) {
        const capture_view *view = &capture->views[i];
        if (view->is_outlier)
            continue;
        if (view->listed.train)
            train->views[train->count++] = i;
        if (view->listed.test)
            test->views[test->count++] = i;
        if (view->listed.train && view->listed.test)
            view_counter_add(&in_both, view->name);
    }
    report_note(report,
                "the capture's own split is used: of %zu views, %u are for training and %u for "
                "testing. Give test_every to split them by name instead",
                capture->view_count, train->count, test->count);
    if (in_both.count)
        report_warning(report,
                       "%zu of the %u test views, such as %s, are trained on too, which "
                       "flatters the scores",
                       in_both.count, test->count, in_both.first);
}

bool split_views(const scene_capture *capture, const uint32_t *test_every, view_split *train,
                 view_split *test, io_report *report)
{
    train->capture = test->capture = capture;
    test->is_test = true;
    train->views = report_calloc(report, capture->view_count, sizeof *train->views);
    test->views = report_calloc(report, capture->view_count, sizeof *test->views);
    if (!train->views || !test->views)
        return false;
    bool has_own_split = false;
    for (size_t i = 0; i < capture->view_count; i++)
        has_own_split |= capture->views[i].listed.train || capture->views[i].listed.test;
    if (!test_every && has_own_split) {
        split_as_listed(train, test, report);
        return true;
    }
    uint32_t every = test_every ? *test_every : DEFAULT_TEST_EVERY;
    /* A training drops the views whose photos are missing, so a rendering must not count them. */
    bool counts_photos = false;
    for (size_t i = 0; every > 1 && i < capture->view_count; i++)
        counts_photos |= capture->views[i].photo_path != NULL;
    for (size_t i = 0, counted = 0; i < capture->view_count; i++) {
        bool counts = !counts_photos || capture->views[i].photo_path;
        view_split *split = counts && every && counted++ % every == 0 ? test : train;
        if (!capture->views[i].is_outlier)
            split->views[split->count++] = i;
    }
    return true;
}

static void keep_named(view_split *split, const json_t *names)
{
    uint32_t kept = 0;
    for (uint32_t item = 0; item < split->count; item++)
        if (json_object_get(names, split_view(split, item)->name))
            split->views[kept++] = split->views[item];
    split->count = kept;
}

/* Fills `wanted` with the names of the list. */
static bool read_names(const char *path, const json_t *list, const json_t *known, json_t *wanted,
                       io_report *report)
{
    if (!json_is_array(list))
        return FAIL(report, "%s: expected a list of the views' names", path);
    EACH_JSON (entry, list) {
        const char *name = json_string_value(entry);
        if (!name)
            return FAIL(report, "%s: entry %zu is not a name", path, entry_index + 1);
        if (!json_object_get(known, name))
            return FAIL(report, "%s: the capture has no view called '%s'", path, name);
        if (json_object_set(wanted, name, json_null()) != 0)
            return report_no_memory(report);
    }
    return true;
}

bool split_keep_listed(const char *path, view_split *train, view_split *test, io_report *report)
{
    json_t *list = json_file_read(path, report), *known = json_object(), *wanted = json_object();
    bool ok = list != NULL;
    for (size_t i = 0; ok && i < train->capture->view_count; i++)
        ok = json_object_set_nocheck(known, train->capture->views[i].name, json_null()) == 0 ||
             report_no_memory(report);
    ok = ok && read_names(path, list, known, wanted, report);
    if (ok) {
        keep_named(train, wanted);
        keep_named(test, wanted);
    }
    json_decref(list);
    json_decref(known);
    json_decref(wanted);
    return ok;
}

void split_keep_share(view_split *split, work_share share)
{
    share_range kept = share_of(share, split->count);
    split->count = (uint32_t)(kept.end - kept.first);
    for (size_t i = 0; i < split->count; i++)
        split->views[i] = split->views[kept.first + i];
}

const capture_view *split_view(const view_split *split, uint32_t item)
{
    return &split->capture->views[split->views[item]];
}

static double image_bytes(const view_split *split, uint32_t item)
{
    const capture_view *view = split_view(split, item);
    uint32_t words =
        view->size[0] + (split->capture->is_transparent ? view_opacity_words(view) : 0);
    return 4.0 * words * view->size[1];
}

static double largest_image_bytes(const view_split *split)
{
    double bytes = 0;
    for (uint32_t item = 0; item < split->count; item++)
        bytes = fmax(bytes, image_bytes(split, item));
    return bytes;
}

double split_image_bytes(const view_split *split)
{
    double bytes = 0;
    for (uint32_t item = 0; item < split->count; item++)
        bytes += image_bytes(split, item);
    return bytes;
}

double split_kept_bytes(const view_split *split)
{
    return split->slots ? split->slots * largest_image_bytes(split) : split_image_bytes(split);
}

void split_fit_memory(view_split *split, double bytes, uint32_t reuse)
{
    if (split->count <= LEAST_SLOTS || split_image_bytes(split) <= bytes)
        return;
    /* Test views are read once each. */
    split->slots = split->is_test ? LEAST_SLOTS
                                  : (uint32_t)fmax(bytes / largest_image_bytes(split), LEAST_SLOTS);
    /* Between two uses of a photo come the window's others, and those that replace some of them. */
    split->window = (uint32_t)((uint64_t)(split->slots - 1) * reuse / (reuse + 1));
    split->reuse = reuse;
}

enum { FEISTEL_ROUNDS = 8 };

/* A Feistel network permutes the next power of four; repeating it until the result is below
 * `count` permutes just those. Halves under three bits would favour some orders. */
static uint32_t permute(uint64_t key, uint32_t count, uint32_t index)
{
    unsigned half_bits = 3;
    while ((uint64_t)1 << (2 * half_bits) < count)
        half_bits++;
    uint32_t half_mask = (1U << half_bits) - 1;
    do {
        uint32_t left = index >> half_bits;
        uint32_t right = index & half_mask;
        for (uint64_t round = 0; round < FEISTEL_ROUNDS; round++) {
            uint32_t mixed = left ^ ((uint32_t)random_mix(key ^ (round << 32 | right)) & half_mask);
            left = right;
            right = mixed;
        }
        index = left << half_bits | right;
    } while (index >= count);
    return index;
}

uint32_t shuffle_pick(uint32_t seed, uint32_t count, uint32_t step, uint32_t iteration)
{
    if (count < 2)
        return 0;
    uint64_t epoch_key = random_mix((uint64_t)seed << 32 | step / count);
    uint32_t first = permute(epoch_key, count, step % count);
    if (iteration % count == 0)
        return first;
    /* An order of the other items for this step alone, unrelated to the steps that follow. */
    uint32_t offset = permute(random_mix(epoch_key + step), count - 1, iteration % count - 1);
    return (uint32_t)(((uint64_t)first + 1 + offset) % count);
}

/* The window slides round one random order of all views. Every round of `window` steps visits each
 * of its places once, and a place gets a new view every `reuse` rounds, the first places first.
 * Gives the position in that order, which goes on counting past its end. */
static uint64_t window_position(const view_split *split, uint32_t round, uint32_t place)
{
    uint64_t head_start = (uint64_t)(split->window - 1 - place) * split->reuse / split->window;
    return (round + head_start) / split->reuse * split->window + place;
}

/* The first position that the window has not reached. */
static uint64_t window_end(const view_split *split, uint32_t round)
{
    uint64_t end = 0;
    for (uint32_t place = 0; place < split->window; place++)
        end = MAX(end, window_position(split, round, place) + 1);
    return end;
}

uint32_t split_pick(const view_split *split, uint32_t step, uint32_t iteration)
{
    if (split->is_test)
        return split->count ? (split->by_step ? step : iteration) % split->count : 0;
    if (!split->window)
        return shuffle_pick(split->seed, split->count, step, iteration);
    uint32_t place = shuffle_pick(split->seed, split->window, step, iteration);
    /* A loop over all views goes on past the window, to those that would come next. */
    uint32_t round = step / split->window, turn = iteration % split->count;
    uint64_t position = turn < split->window ? window_position(split, round, place)
                                             : window_end(split, round) + turn - split->window;
    return permute(random_mix(~(uint64_t)split->seed), split->count,
                   (uint32_t)(position % split->count));
}

uint32_t split_count_used(const view_split *split, uint32_t steps)
{
    if (!split->window || steps < split->window)
        return MIN(steps, split->count);
    return (uint32_t)MIN(window_end(split, steps / split->window - 1), split->count);
}
