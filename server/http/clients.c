#include "http/clients.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"

enum { MANY_CLOSING = 16, PAUSE_MS = 5, CHECK_MS = 250, LEAST_BYTES_PER_SECOND = 8 << 10 };

struct client_entry {
    client_list *all;
    int socket;
    double due; /* on clock_ms; infinite while it is served */
    bool cut;
    LIST_ENTRY(client_entry) link;
};

/* These two need the lock. The connection's own thread wakes, finds its socket ended, and closes it. */
static void cut_off(client_entry *client)
{
    shutdown(client->socket, SHUT_RDWR);
    client->cut = true;
    client->all->open--;
    client->all->closing++;
}

static client_entry *soonest_due(const client_list *all)
{
    client_entry *soonest = NULL;
    for (client_entry *each = LIST_FIRST(&all->entries); each; each = LIST_NEXT(each, link))
        if (!each->cut && isfinite(each->due) && (!soonest || each->due <= soonest->due))
            soonest = each;
    return soonest;
}

static void *watch(void *argument)
{
    client_list *all = argument;
    while (poll(&(struct pollfd){.fd = all->stop, .events = POLLIN}, 1, CHECK_MS) <= 0) {
        pthread_mutex_lock(&all->lock);
        double now = clock_ms();
        for (client_entry *each = LIST_FIRST(&all->entries); each; each = LIST_NEXT(each, link))
            if (!each->cut && each->due < now)
                cut_off(each);
        pthread_mutex_unlock(&all->lock);
    }
    return NULL;
}

bool clients_start(client_list *all, size_t most, double seconds)
{
    *all = (client_list){.most = most, .timeout_ms = seconds * 1000, .lock = PTHREAD_MUTEX_INITIALIZER};
    all->stop = eventfd(0, EFD_CLOEXEC);
    bool ok = all->stop >= 0 && pthread_create(&all->watcher, NULL, watch, all) == 0;
    if (!ok)
        close(all->stop);
    return ok;
}

void clients_stop(client_list *all)
{
    eventfd_write(all->stop, 1);
    pthread_join(all->watcher, NULL);
    close(all->stop);
}

client_entry *clients_add(client_list *all, int socket)
{
    client_entry *client = malloc(sizeof *client);
    if (!client)
        return NULL;
    *client = (client_entry){.all = all, .socket = socket, .due = clock_ms() + all->timeout_ms};
    pthread_mutex_lock(&all->lock);
    client_entry *displaced = ++all->open > all->most ? soonest_due(all) : NULL;
    if (displaced)
        cut_off(displaced);
    LIST_INSERT_HEAD(&all->entries, client, link);
    bool crowded = all->closing > MANY_CLOSING;
    pthread_mutex_unlock(&all->lock);
    /* A connection that was cut off keeps its place until its thread has ended. Accepting faster than that would use up
     * the places, and reset newcomers. */
    if (crowded)
        poll(NULL, 0, PAUSE_MS);
    return client;
}

void clients_remove(client_entry *client)
{
    client_list *all = client->all;
    pthread_mutex_lock(&all->lock);
    LIST_REMOVE(client, link);
    all->open -= !client->cut;
    all->closing -= client->cut;
    all->served -= !isfinite(client->due);
    pthread_mutex_unlock(&all->lock);
    free(client);
}

static size_t set_due(client_entry *client, double ms)
{
    client_list *all = client->all;
    pthread_mutex_lock(&all->lock);
    all->served -= !isfinite(client->due);
    client->due = clock_ms() + ms;
    size_t served = all->served += !isfinite(client->due);
    pthread_mutex_unlock(&all->lock);
    return served;
}

static double ms_for(size_t bytes)
{
    return (double)bytes * 1000 / LEAST_BYTES_PER_SECOND;
}

size_t client_is_served(client_entry *client)
{
    return set_due(client, INFINITY);
}

void client_must_send(client_entry *client)
{
    set_due(client, client->all->timeout_ms);
}

void client_must_read(client_entry *client, size_t bytes)
{
    set_due(client, 2 * client->all->timeout_ms + ms_for(bytes));
}

void client_has_sent(client_entry *client, size_t bytes)
{
    pthread_mutex_lock(&client->all->lock);
    client->due = fmin(client->due + ms_for(bytes), clock_ms() + client->all->timeout_ms);
    pthread_mutex_unlock(&client->all->lock);
}
