#include "assets/image/dds.h"

#include "base/little_endian.h"

/* `dxgi` lists the DXGI_FORMAT values: typeless, plain and sRGB, which decode alike. `codes` are the old header's four
 * characters, where a single one is a D3DFORMAT value. */
static const struct {
    uint8_t dxgi[3];
    char codes[2][5];
    texel_format format;
} known[] = {
    {{70, 71, 72}, {"DXT1"}, {8, SAMPLE_U8, 4, .decompress = bc1_decode}},
    {{73, 74, 75}, {"DXT3"}, {16, SAMPLE_U8, 4, .decompress = bc2_decode}},
    {{76, 77, 78}, {"DXT5"}, {16, SAMPLE_U8, 4, .decompress = bc3_decode}},
    {{79, 80}, {"ATI1", "BC4U"}, {8, SAMPLE_U8, 1, .decompress = bc4_decode}},
    {{81}, {"BC4S"}, {8, SAMPLE_U8, 1, bc4_decode, .is_signed = true}},
    {{82, 83}, {"ATI2", "BC5U"}, {16, SAMPLE_U8, 2, .decompress = bc5_decode}},
    {{84}, {"BC5S"}, {16, SAMPLE_U8, 2, bc5_decode, .is_signed = true}},
    {{94, 95}, {""}, {16, SAMPLE_FLOAT, 3, .decompress = bc6h_decode}},
    {{96}, {""}, {16, SAMPLE_FLOAT, 3, bc6h_decode, .is_signed = true}},
    {{97, 98, 99}, {""}, {16, SAMPLE_U8, 4, .decompress = bc7_decode}},
    {{60, 61}, {""}, {1, SAMPLE_U8, .channels = 1}},
    {{48, 49}, {""}, {2, SAMPLE_U8, .channels = 2}},
    {{27, 28, 29}, {""}, {4, SAMPLE_U8, .channels = 4}},
    {{56}, {""}, {2, SAMPLE_U16, .channels = 1}},
    {{35}, {""}, {4, SAMPLE_U16, .channels = 2}},
    {{11}, {{36}}, {8, SAMPLE_U16, .channels = 4}},
    {{54}, {{111}}, {2, SAMPLE_FLOAT, .channels = 1}},
    {{34}, {{112}}, {4, SAMPLE_FLOAT, .channels = 2}},
    {{10}, {{113}}, {8, SAMPLE_FLOAT, .channels = 4}},
    {{41}, {{114}}, {4, SAMPLE_FLOAT, .channels = 1}},
    {{16}, {{115}}, {8, SAMPLE_FLOAT, .channels = 2}},
    {{6}, {""}, {12, SAMPLE_FLOAT, .channels = 3}},
    {{2}, {{116}}, {16, SAMPLE_FLOAT, .channels = 4}},
    {{87, 90, 91}, {""}, {4, SAMPLE_U8, 4, .masks = {0xff0000, 0xff00, 0xff, 0xff000000}}},
    {{88, 92, 93}, {""}, {4, SAMPLE_U8, 3, .masks = {0xff0000, 0xff00, 0xff}}},
    {{85}, {""}, {2, SAMPLE_U8, 3, .masks = {0xf800, 0x7e0, 0x1f}}},
    {{24}, {""}, {4, SAMPLE_U16, 4, .masks = {0x3ff, 0xffc00, 0x3ff00000, 0xc0000000}}},
};

enum { KNOWN_COUNT = sizeof known / sizeof *known };

bool dds_format_from_dxgi(uint32_t number, texel_format *format)
{
    for (size_t i = 0; number && i < KNOWN_COUNT; i++) {
        *format = known[i].format;
        if (known[i].dxgi[0] == number || known[i].dxgi[1] == number || known[i].dxgi[2] == number)
            return true;
    }
    return false;
}

bool dds_format_from_code(uint32_t four_characters, texel_format *format)
{
    for (size_t i = 0; four_characters && i < KNOWN_COUNT; i++) {
        *format = known[i].format;
        for (int spelling = 0; spelling < 2; spelling++)
            if (little_endian((const uint8_t *)known[i].codes[spelling], 4) == four_characters)
                return true;
    }
    return false;
}

bool dds_format_from_masks(uint32_t bits, const uint32_t masks[4], texel_format *format)
{
    if (bits < 8 || bits > 32 || bits % 8 || !masks[0])
        return false;
    *format = (texel_format){.block_bytes = (int)bits / 8, .type = SAMPLE_U8};
    for (int c = 0; c < 4; c++) {
        format->masks[c] = masks[c];
        if (masks[c])
            format->channels = c + 1;
        if (__builtin_popcount(masks[c]) > 8)
            format->type = SAMPLE_U16;
    }
    return true;
}
