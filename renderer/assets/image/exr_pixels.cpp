#include "assets/image/exr_pixels.h"

#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfRgbaFile.h>
#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <vector>

namespace
{

class memory_stream : public Imf::IStream
{
  public:
    explicit memory_stream(exr_pixels &job) : Imf::IStream("in memory"), job(job)
    {
    }

    bool read(char bytes[], int count) override
    {
        if (count < 0 || offset > job.size || static_cast<size_t>(count) > job.size - offset) {
            job.cut_short = true;
            throw std::runtime_error("the file ends early");
        }
        std::copy_n(job.bytes + offset, count, bytes);
        offset += count;
        return offset < job.size;
    }

    uint64_t tellg() override
    {
        return offset;
    }

    void seekg(uint64_t position) override
    {
        offset = position;
    }

  private:
    exr_pixels &job;
    uint64_t offset = 0;
};

/* Hands `read_row` each stored row that shows, and copies what shows of the samples that it returns. The library keeps
 * the chunk that it last decompressed, so going row by row costs little, and needs no second picture. */
template <typename Reader> void copy_rows(exr_pixels &job, const Imf::Header &header, Reader read_row)
{
    const Imath::Box2i &data = header.dataWindow(), &display = header.displayWindow();
    if (display.size() != Imath::V2i(job.width - 1, job.height - 1))
        throw std::runtime_error("it has two display windows");
    int left = std::max(data.min.x, display.min.x), right = std::min(data.max.x, display.max.x);
    int top = std::max(data.min.y, display.min.y), bottom = std::min(data.max.y, display.max.y);
    for (int y = top; left <= right && y <= bottom; y++) {
        size_t texel = static_cast<size_t>(y - display.min.y) * job.width + (left - display.min.x);
        std::copy_n(read_row(y) + (left - data.min.x) * job.count, (right - left + 1) * job.count,
                    job.samples + texel * job.count);
    }
}

/* The library addresses a row by the file's own x, which need not start at 0. */
template <typename Sample> Sample *origin_of(Sample *row, int first_x, size_t stride)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the result may lie outside the row, which pointer arithmetic forbids
    return reinterpret_cast<Sample *>(reinterpret_cast<intptr_t>(row) - first_x * static_cast<intptr_t>(stride));
}

void read_named(exr_pixels &job, Imf::IStream &stream)
{
    Imf::InputFile file(stream, 0);
    const Imath::Box2i &data = file.header().dataWindow();
    std::vector<float> row((data.size().x + 1) * job.count);
    size_t stride = job.count * sizeof(float);
    Imf::FrameBuffer buffer;
    for (size_t i = 0; i < job.count; i++) {
        char *origin = reinterpret_cast<char *>(origin_of(&row[i], data.min.x, stride));
        if (job.names[i])
            buffer.insert(job.names[i], Imf::Slice(Imf::FLOAT, origin, stride, 0));
    }
    file.setFrameBuffer(buffer);
    copy_rows(job, file.header(), [&](int y) {
        file.readPixels(y);
        return row.data();
    });
}

void read_chroma(exr_pixels &job, Imf::IStream &stream)
{
    Imf::RgbaInputFile file(stream, 0);
    const Imath::Box2i &data = file.dataWindow();
    std::vector<Imf::Rgba> halves(data.size().x + 1);
    std::vector<float> row(halves.size() * job.count);
    file.setFrameBuffer(origin_of(halves.data(), data.min.x, sizeof(Imf::Rgba)), 1, 0);
    copy_rows(job, file.header(), [&](int y) {
        file.readPixels(y);
        for (size_t x = 0; x < halves.size(); x++) {
            const float rgba[] = {halves[x].r, halves[x].g, halves[x].b, halves[x].a};
            std::copy_n(rgba, job.count, &row[x * job.count]);
        }
        return row.data();
    });
}

} // namespace

bool exr_pixels_read(exr_pixels *job)
{
    try {
        memory_stream stream(*job);
        (job->names ? read_named : read_chroma)(*job, stream);
        /* The library reads on past a damaged table of chunks, so reaching the end is a fault even if it coped. */
        return !job->cut_short;
    } catch (const std::bad_alloc &) {
        job->out_of_memory = true;
    } catch (const std::exception &fault) {
        snprintf(job->message, sizeof job->message, "%s", fault.what());
    }
    return false;
}
