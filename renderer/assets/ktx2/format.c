/* What a KTX2 file's texels are: a Vulkan format, or a Basis Universal one that its data format descriptor names. */
#include <string.h>

#include "assets/ktx2/parts.h"
#include "base/little_endian.h"

/* Places in the descriptor, which starts with its size and then the basic block of the Khronos Data Format. */
enum { BLOCK_AT = 4, BLOCK_SIZE_AT = 10, MODEL_AT = 12, FLAGS_AT = 15, SAMPLES_AT = 28 };
enum { SAMPLE_BYTES = 16, CHANNEL_IN_SAMPLE = 3 };

enum { VK_FORMAT_UNDEFINED = 0, FLAG_PREMULTIPLIED = 1 };
enum { MODEL_ETC1S = 163, MODEL_UASTC = 166, MODEL_UASTC_HDR_4X4 = 167, MODEL_UASTC_HDR_6X6 = 168 };
enum { NO_CHANNEL = -1, ETC1S_RGB = 0, ETC1S_RRR = 3, ETC1S_GGG = 4, ETC1S_AAA = 15 };
enum { UASTC_RGB = 0, UASTC_RGBA = 3, UASTC_RRR = 4, UASTC_RRRG = 5, UASTC_RG = 6 };

/* `numbers` are VkFormat values: the plain one, and its sRGB form, which decodes alike. */
static const struct {
    uint8_t numbers[2];
    texel_format format;
} vk_formats[] = {
    {{4}, {2, SAMPLE_U8, 3, .masks = {0xf800, 0x7e0, 0x1f}}},
    {{9, 15}, {1, SAMPLE_U8, .channels = 1}},
    {{16, 22}, {2, SAMPLE_U8, .channels = 2}},
    {{23, 29}, {3, SAMPLE_U8, .channels = 3}},
    {{30, 36}, {3, SAMPLE_U8, 3, .masks = {0xff0000, 0xff00, 0xff}}},
    {{37, 43}, {4, SAMPLE_U8, .channels = 4}},
    {{44, 50}, {4, SAMPLE_U8, 4, .masks = {0xff0000, 0xff00, 0xff, 0xff000000}}},
    {{64}, {4, SAMPLE_U16, 4, .masks = {0x3ff, 0xffc00, 0x3ff00000, 0xc0000000}}},
    {{70}, {2, SAMPLE_U16, .channels = 1}},
    {{77}, {4, SAMPLE_U16, .channels = 2}},
    {{84}, {6, SAMPLE_U16, .channels = 3}},
    {{91}, {8, SAMPLE_U16, .channels = 4}},
    {{76}, {2, SAMPLE_FLOAT, .channels = 1}},
    {{83}, {4, SAMPLE_FLOAT, .channels = 2}},
    {{90}, {6, SAMPLE_FLOAT, .channels = 3}},
    {{97}, {8, SAMPLE_FLOAT, .channels = 4}},
    {{100}, {4, SAMPLE_FLOAT, .channels = 1}},
    {{103}, {8, SAMPLE_FLOAT, .channels = 2}},
    {{106}, {12, SAMPLE_FLOAT, .channels = 3}},
    {{109}, {16, SAMPLE_FLOAT, .channels = 4}},
    {{122}, {4, SAMPLE_FLOAT, 3, .unpack = unpack_r11g11b10}},
    {{123}, {4, SAMPLE_FLOAT, 3, .unpack = unpack_rgb9e5}},
    {{131, 132}, {8, SAMPLE_U8, 3, .decompress = bc1_decode}},
    {{133, 134}, {8, SAMPLE_U8, 4, .decompress = bc1_decode}},
    {{135, 136}, {16, SAMPLE_U8, 4, .decompress = bc2_decode}},
    {{137, 138}, {16, SAMPLE_U8, 4, .decompress = bc3_decode}},
    {{139}, {8, SAMPLE_U8, 1, .decompress = bc4_decode}},
    {{140}, {8, SAMPLE_U8, 1, bc4_decode, .is_signed = true}},
    {{141}, {16, SAMPLE_U8, 2, .decompress = bc5_decode}},
    {{142}, {16, SAMPLE_U8, 2, bc5_decode, .is_signed = true}},
    {{143}, {16, SAMPLE_FLOAT, 3, .decompress = bc6h_decode}},
    {{144}, {16, SAMPLE_FLOAT, 3, bc6h_decode, .is_signed = true}},
    {{145, 146}, {16, SAMPLE_U8, 4, .decompress = bc7_decode}},
};

/* By the channel of each of the descriptor's samples. ETC1S has a sample a slice, and its second decodes as alpha. */
static const struct {
    int model, first, second;
    int channels;
    char swizzle[5];
} basis_layouts[] = {
    {MODEL_ETC1S, ETC1S_RGB, NO_CHANNEL, 3, "rgba"},  {MODEL_ETC1S, ETC1S_RGB, ETC1S_AAA, 4, "rgba"},
    {MODEL_ETC1S, ETC1S_RRR, NO_CHANNEL, 3, "rrr1"},  {MODEL_ETC1S, ETC1S_RRR, ETC1S_AAA, 4, "rrra"},
    {MODEL_ETC1S, ETC1S_RRR, ETC1S_GGG, 4, "ra01"},   {MODEL_UASTC, UASTC_RGB, NO_CHANNEL, 4, "rgba"},
    {MODEL_UASTC, UASTC_RGBA, NO_CHANNEL, 4, "rgba"}, {MODEL_UASTC, UASTC_RRR, NO_CHANNEL, 4, "rrr1"},
    {MODEL_UASTC, UASTC_RRRG, NO_CHANNEL, 4, "ra01"}, {MODEL_UASTC, UASTC_RG, NO_CHANNEL, 4, "rg01"},
};

static const char *family_of(uint32_t vk_format)
{
    if (vk_format >= 147 && vk_format <= 156)
        return " (ETC2 or EAC)";
    if ((vk_format >= 157 && vk_format <= 184) || (vk_format >= 1000066000 && vk_format <= 1000066013))
        return " (ASTC)";
    return "";
}

static bool read_vk_format(ktx2_file *file, uint32_t number)
{
    for (size_t i = 0; i < sizeof vk_formats / sizeof *vk_formats; i++) {
        if (vk_formats[i].numbers[0] != number && vk_formats[i].numbers[1] != number)
            continue;
        file->encoding = KTX2_VK_FORMAT;
        file->format = vk_formats[i].format;
        memcpy(file->swizzle, "rgba", sizeof file->swizzle);
        return true;
    }
    return ktx2_refuse(file, "is a KTX2 file in Vulkan format %u%s, which cannot be read", number, family_of(number));
}

static int channel_of(ktx2_span descriptor, size_t sample)
{
    size_t start = SAMPLES_AT + sample * SAMPLE_BYTES,
           end = BLOCK_AT + little_endian(descriptor.bytes + BLOCK_SIZE_AT, 2);
    bool present = start + SAMPLE_BYTES <= end && end <= descriptor.size;
    return present ? descriptor.bytes[start + CHANNEL_IN_SAMPLE] & 15 : NO_CHANNEL;
}

static bool read_basis_format(ktx2_file *file, ktx2_span descriptor)
{
    int model = descriptor.bytes[MODEL_AT], first = channel_of(descriptor, 0), second = channel_of(descriptor, 1);
    if (model != MODEL_ETC1S && model != MODEL_UASTC)
        return ktx2_refuse(file, "is a KTX2 file in colour model %d, which cannot be read", model);
    for (size_t i = 0; i < sizeof basis_layouts / sizeof *basis_layouts; i++) {
        if (basis_layouts[i].model != model || basis_layouts[i].first != first || basis_layouts[i].second != second)
            continue;
        file->encoding = model == MODEL_ETC1S ? KTX2_ETC1S : KTX2_UASTC;
        file->format = (texel_format){.type = SAMPLE_U8, .channels = basis_layouts[i].channels};
        memcpy(file->swizzle, basis_layouts[i].swizzle, sizeof file->swizzle);
        return true;
    }
    return ktx2_damaged(file, "its data format descriptor names channels that its format does not have");
}

bool ktx2_read_format(ktx2_file *file, uint32_t vk_format, ktx2_span descriptor)
{
    if (descriptor.size < SAMPLES_AT)
        return ktx2_damaged(file, "it has no data format descriptor");
    if (descriptor.bytes[MODEL_AT] == MODEL_UASTC_HDR_4X4 || descriptor.bytes[MODEL_AT] == MODEL_UASTC_HDR_6X6)
        return ktx2_refuse(file, "is a KTX2 file in UASTC HDR, which cannot be read");
    if (descriptor.bytes[FLAGS_AT] & FLAG_PREMULTIPLIED)
        return ktx2_refuse(file, "is a KTX2 file with premultiplied alpha; save it with straight alpha");
    if (!(vk_format == VK_FORMAT_UNDEFINED ? read_basis_format(file, descriptor) : read_vk_format(file, vk_format)))
        return false;
    return (file->encoding == KTX2_ETC1S) == (file->scheme == KTX2_BASIS_LZ) ||
           ktx2_damaged(file, "it has one of ETC1S and BasisLZ without the other");
}
