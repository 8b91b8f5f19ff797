#ifndef GLISK_WORKERS_WORKER_H
#define GLISK_WORKERS_WORKER_H

/* The whole life of a worker process, which owns one device and serves the channel that it was started with. Returns
 * an exit status only if no daemon started it. */
int worker_main(void);

#endif
