/* The open connections, each with the time by which its client must have done its part.
 *
 * A thread cuts off those that are overdue. When there are too many, a new one displaces the one that is nearest to
 * being overdue, so idle and slow clients cannot keep a health check out. Every call is safe on any thread. */
#ifndef GLISK_HTTP_CLIENTS_H
#define GLISK_HTTP_CLIENTS_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/queue.h>

typedef struct client_entry client_entry;

typedef struct {
    size_t most;
    double timeout_ms;
    int stop;
    pthread_t watcher;
    pthread_mutex_t lock; /* guards the rest, and the entries */
    LIST_HEAD(, client_entry) entries;
    size_t open, served, closing;
} client_list;

bool clients_start(client_list *all, size_t most, double seconds);
/* Every entry must have been removed. */
void clients_stop(client_list *all);

/* The client has `seconds` for its header. NULL if memory ran out. Remove it before the socket is closed. */
client_entry *clients_add(client_list *all, int socket);
void clients_remove(client_entry *client);

/* The daemon is at work for this client, which is not cut off meanwhile. Returns for how many it now is. */
size_t client_is_served(client_entry *client);

/* The client's turn: to send a body; to read so many bytes, or with 0 to begin its next request. */
void client_must_send(client_entry *client);
void client_must_read(client_entry *client, size_t bytes);

/* A piece of the body earns time in proportion to its size. */
void client_has_sent(client_entry *client, size_t bytes);

#endif
