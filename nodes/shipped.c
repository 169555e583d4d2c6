#include "shipped.h"

const gr_host_node *const shipped_host_nodes[] = {NULL};
