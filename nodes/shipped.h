/* The host nodes that are built into the graphrun command. */
#ifndef NODES_SHIPPED_H
#define NODES_SHIPPED_H

#include "graphrun.h"

extern const gr_host_node *const shipped_host_nodes[]; /* ends with NULL */

#endif
