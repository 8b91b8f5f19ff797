#ifndef GLISK_BASE_CLOCK_H
#define GLISK_BASE_CLOCK_H

/* Milliseconds on a clock that never goes back. */
double clock_ms(void);

#endif
