/* A host node that logs the median opacity of the splats. */
#include "graphrun.h"

#include <math.h>
#include <stdlib.h>

static int compare_floats(const void *a, const void *b)
{
    float first = *(const float *)a;
    float second = *(const float *)b;
    return (first > second) - (first < second);
}

static gr_status run(gr_host *host, void *state)
{
    (void)state;
    /* The array is this call's own copy, so it may be sorted in place. */
    gr_array array = gr_host_array(host, "logits");
    float *logits = array.data;
    uint32_t count = array.shape[0];
    if (count == 0)
        return GR_OK;
    qsort(logits, count, sizeof *logits, compare_floats);
    gr_host_say(host, GR_NOTE, "step %u: median opacity %.4f of %u splats",
                gr_host_clock(host).step, 1 / (1 + exp(-(double)logits[count / 2])), count);
    return GR_OK;
}

static const gr_field fields[] = {
    {"logits", GR_FIELD_INPUT, "opacities before the sigmoid", .type = "float", .element_size = 4},
    {0},
};

static const gr_host_node node = {
    .name = "median-opacity",
    .doc = "Logs the median opacity of the splats.",
    .fields = fields,
    .run = run,
};

GR_PLUGIN(node);
