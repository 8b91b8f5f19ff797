#include "cli/progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "common/log.h"

enum { BAR_MS = 100, LINE_MS = 5000, BAR_WIDTH = 30, USUAL_COLUMNS = 80 };

progress progress_begin(size_t total)
{
    const char *kind = getenv("TERM");
    bool terminal = isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
    return (progress){.total = total, .began = clock_ms(), .shown_at = -INFINITY, .terminal = terminal};
}

void progress_count(progress *meter, bool failed)
{
    meter->last_at = clock_ms();
    if (meter->finished++ == 0)
        meter->first_at = meter->last_at;
    meter->failed += failed;
}

/* The first point pays for the bakes and the reference, so it sets the pace only until there are others. */
static double seconds_left(const progress *meter)
{
    double pace = meter->finished > 1 ? (meter->last_at - meter->first_at) / (double)(meter->finished - 1)
                                      : meter->last_at - meter->began;
    double spent_on_next = fmin(clock_ms() - meter->last_at, pace);
    return fmax(0, pace * (double)(meter->total - meter->finished) - spent_on_next) / 1000;
}

static void describe(const progress *meter, char *text, size_t size)
{
    char failed[40] = "", left[64] = "";
    if (meter->failed)
        snprintf(failed, sizeof failed, ", %zu failed", meter->failed);
    if (meter->finished) {
        long seconds = lround(ceil(seconds_left(meter)));
        snprintf(left, sizeof left, ", %ld:%02ld:%02ld left", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    snprintf(text, size, "%zu/%zu points%s%s", meter->finished, meter->total, failed, left);
}

/* A line that wrapped could not be drawn over. The cursor is left at its start, so that a worker's message replaces it.
 */
static void draw_bar(const progress *meter, const char *text)
{
    struct winsize window = {0};
    int columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : USUAL_COLUMNS;
    char bar[BAR_WIDTH + 1] = "", line[256];
    size_t width = columns >= USUAL_COLUMNS ? BAR_WIDTH : BAR_WIDTH / 3;
    for (size_t i = 0; i < width; i++)
        bar[i] = (i + 1) * meter->total <= width * meter->finished ? '#' : '-';
    snprintf(line, sizeof line, "[%s] %s", bar, text);
    fprintf(stderr, "\r%.*s\033[K\r", columns - 1, line);
}

void progress_show(progress *meter)
{
    double now = clock_ms();
    bool news = meter->last_at > meter->shown_at, complete = news && meter->finished == meter->total;
    bool due = meter->terminal ? now - meter->shown_at >= BAR_MS : news && now - meter->shown_at >= LINE_MS;
    if (!due && !complete)
        return;
    char text[160];
    describe(meter, text, sizeof text);
    if (meter->terminal)
        draw_bar(meter, text);
    else
        log_line("%s", text);
    meter->shown_at = now;
    meter->bar_shown = meter->terminal;
}

void progress_hide(progress *meter)
{
    if (meter->bar_shown)
        fputs("\r\033[K", stderr);
    meter->bar_shown = false;
}
