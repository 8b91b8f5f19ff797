#include "http/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool address_resolve(const char *host, int port, socket_address *address, glisk_error *error)
{
    char name[NI_MAXHOST], service[16];
    size_t size = strlen(host);
    int bracketed = size > 2 && host[0] == '[' && host[size - 1] == ']';
    snprintf(name, sizeof name, "%.*s", (int)size - 2 * bracketed, host + bracketed);
    snprintf(service, sizeof service, "%d", port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *found;
    int failure = getaddrinfo(name, service, &hints, &found);
    if (failure)
        return glisk_error_set(error, GLISK_ERROR_IO, NULL, "cannot find host \"%s\": %s", host, gai_strerror(failure));
    /* Of a name's addresses, such as localhost's two, IPv4 is the one that every client tries. */
    const struct addrinfo *best = found;
    for (const struct addrinfo *each = found->ai_next; each && best->ai_family != AF_INET; each = each->ai_next)
        if (each->ai_family == AF_INET)
            best = each;
    *address = (socket_address){0};
    memcpy(address, best->ai_addr, best->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

bool address_is_loopback(const socket_address *address)
{
    if (address->any.sa_family == AF_INET)
        return ntohl(address->v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
}

void address_make_reachable(socket_address *address)
{
    if (address->any.sa_family == AF_INET && address->v4.sin_addr.s_addr == htonl(INADDR_ANY))
        address->v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    if (address->any.sa_family == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr))
        address->v6.sin6_addr = in6addr_loopback;
}

void address_url(const socket_address *address, char *url, size_t size)
{
    char host[INET6_ADDRSTRLEN];
    if (address->any.sa_family == AF_INET)
        snprintf(url, size, "http://%s:%u", inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof host),
                 ntohs(address->v4.sin_port));
    else
        snprintf(url, size, "http://[%s]:%u", inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof host),
                 ntohs(address->v6.sin6_port));
}

int listener_open(socket_address *address, glisk_error *error)
{
    const int on = 1;
    socklen_t size = address->any.sa_family == AF_INET ? sizeof address->v4 : sizeof address->v6;
    int listener = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    /* Accepted sockets inherit TCP_NODELAY. */
    if (listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
        bind(listener, &address->any, size) == 0 && listen(listener, SOMAXCONN) == 0 &&
        getsockname(listener, &address->any, &size) == 0)
        return listener;
    int failure = errno;
    char url[128];
    address_url(address, url, sizeof url);
    glisk_error_set(error, GLISK_ERROR_IO, NULL, "cannot listen on %s: %s%s", url, strerror(failure),
                    failure == EADDRINUSE ? "; choose another --port" : "");
    if (listener >= 0)
        close(listener);
    return -1;
}
