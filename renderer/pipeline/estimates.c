/* What a request will take, as far as its output settings tell. */
#include "glisk/renderer.h"
#include "request/request.h"

uint64_t glisk_estimate_history_bytes(const glisk_request *request)
{
    enum { BYTES_A_PIXEL = 112 };
    return (uint64_t)request->output.width * (uint64_t)request->output.height * BYTES_A_PIXEL;
}

double glisk_estimate_samples(const glisk_request *request)
{
    const output_spec *output = &request->output;
    return (double)output->width * output->height * output->samples * output->repeat;
}
