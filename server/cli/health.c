/* `glisk health`: a readiness check for images that hold no other HTTP client. */
#include <curl/curl.h>

#include "cli/commands.h"
#include "common/log.h"
#include "http/listener.h"

enum { HEALTH_SECONDS = 5 };

static int ask(CURL *curl, const char *url)
{
    char body[1024] = "", problem[CURL_ERROR_SIZE] = "";
    FILE *sink = fmemopen(body, sizeof body - 1, "w");
    if (!sink)
        return STATUS_FAILED;
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROXY, ""); /* a proxy from the environment would answer for another machine */
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)HEALTH_SECONDS);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, sink);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, problem);
    long status = 0;
    if (curl_easy_perform(curl) == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
    fclose(sink);
    if (status == 200)
        puts("ready");
    else if (status)
        log_line("%s answered %ld: %s", url, status, body);
    else
        log_line("%s: %s", url, problem);
    return status == 200 ? STATUS_DONE : STATUS_FAILED;
}

int command_health(const options *given)
{
    socket_address address;
    glisk_error error;
    if (!address_resolve(given->host, given->port, &address, &error))
        return status_of_error(given, &error);
    address_make_reachable(&address);
    char base[96], url[128];
    address_url(&address, base, sizeof base);
    snprintf(url, sizeof url, "%s/readyz", base);
    CURL *curl = curl_easy_init(); /* which also starts the library */
    int status = curl ? ask(curl, url) : STATUS_FAILED;
    curl_easy_cleanup(curl);
    return status;
}
