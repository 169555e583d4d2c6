/* Graphs that must not load. */
#ifndef TESTS_KERNELS_REFUSAL_H
#define TESTS_KERNELS_REFUSAL_H

#include "graph_builder.h"

/* `nodes` follows two lines of heading. The first message must blame that line, in those words. */
static inline void assert_refused(const char *nodes, int line, const char *words)
{
    gr_graph *loaded = NULL;
    graph.harness->quiet = true;
    gr_status status =
        harness_load(graph.harness, TEXT("version: 1\nnodes:\n%s\n", nodes), &loaded);
    graph.harness->quiet = false;
    gr_graph_free(loaded);
    require(status == GR_BAD_INPUT, "status %d for:\n%s", status, nodes);
    const char *text = harness_message(graph.harness, 0)->text;
    require(strstr(text, TEXT("graph.yaml:%d:", line)) && strstr(text, words),
            "expected '%s' at line %d, not:\n%s", words, line, text);
}

#endif
