/* Linked into sanitized builds only. Mesa keeps a few allocations in static variables. Once EGL unloads the driver they
 * look like leaks from a nameless module, which no suppression can match. So the driver stays loaded. */
int dlclose(void *library)
{
    (void)library;
    return 0;
}
