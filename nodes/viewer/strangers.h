/* The connections that have not shown the token yet. When there are too many, the one that has
 * waited longest is cut off, so that slow ones cannot keep the owner's browser out. */
#ifndef NODES_VIEWER_STRANGERS_H
#define NODES_VIEWER_STRANGERS_H

#include <pthread.h>
#include <stddef.h>

enum { MOST_STRANGERS = 64 };

typedef struct stranger_list {
    pthread_mutex_t lock;
    int sockets[MOST_STRANGERS]; /* oldest first */
    size_t count;
} stranger_list;

void strangers_add(stranger_list *list, int socket);
/* When it shows the token, and in any case before it is closed. */
void strangers_remove(stranger_list *list, int socket);

#endif
