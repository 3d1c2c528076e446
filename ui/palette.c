#include "ui/palette.h"

#include <limits.h>

enum { BASIC_COUNT = 8, FIRST_CUBE = 16, FIRST_GREY = 232, XTERM_COUNT = 256, GREY_SPREAD = 40 };
enum { BASIC_BLACK = 0, BASIC_BLUE = 4, BASIC_WHITE = 7, NO_COLOUR = -1 };

struct rgb {
    int part[3];
};

static struct rgb rgb_of_index(int index)
{
    if (index >= FIRST_GREY) {
        int grey = 8 + 10 * (index - FIRST_GREY);
        return (struct rgb){ { grey, grey, grey } };
    }
    if (index < FIRST_CUBE)
        return (struct rgb){ { index & 1 ? 230 : 0, index & 2 ? 230 : 0, index & 4 ? 230 : 0 } };
    static const int levels[] = { 0, 95, 135, 175, 215, 255 };
    index -= FIRST_CUBE;
    return (struct rgb){ { levels[index / 36], levels[index / 6 % 6], levels[index % 6] } };
}

static struct rgb rgb_of(struct colour colour)
{
    if (colour.kind == COLOUR_INDEXED)
        return rgb_of_index(colour.value);
    return (struct rgb){ { colour.value >> 16, colour.value >> 8 & 0xff, colour.value & 0xff } };
}

static int nearest_xterm(struct rgb wanted)
{
    int nearest = FIRST_CUBE, least = INT_MAX;
    for (int index = FIRST_CUBE; index < XTERM_COUNT; index++) {
        struct rgb candidate = rgb_of_index(index);
        int distance = 0;
        for (int i = 0; i < 3; i++)
            distance += (candidate.part[i] - wanted.part[i]) * (candidate.part[i] - wanted.part[i]);
        if (distance < least) {
            least = distance;
            nearest = index;
        }
    }
    return nearest;
}

/* By hue. A grey has no stand-in that shows on both dark and light terminals. */
static int nearest_basic(struct rgb colour)
{
    int low = INT_MAX, high = 0, basic = 0;
    for (int i = 0; i < 3; i++) {
        low = colour.part[i] < low ? colour.part[i] : low;
        high = colour.part[i] > high ? colour.part[i] : high;
    }
    if (high - low < GREY_SPREAD)
        return high < 16 ? BASIC_BLACK : low > 240 ? BASIC_WHITE : NO_COLOUR;
    for (int i = 0; i < 3; i++)
        if ((colour.part[i] - low) * 10 > (high - low) * 6)
            basic |= 1 << i;
    return basic;
}

static int colour_in_palette(struct colour colour, enum palette palette)
{
    if (colour.kind == COLOUR_DEFAULT || palette == PALETTE_NONE)
        return NO_COLOUR;
    if (colour.kind == COLOUR_INDEXED && (colour.value < BASIC_COUNT || palette == PALETTE_XTERM))
        return colour.value;
    struct rgb rgb = rgb_of(colour);
    if (palette == PALETTE_DIRECT)
        return rgb.part[0] << 16 | rgb.part[1] << 8 | rgb.part[2];
    return palette == PALETTE_XTERM ? nearest_xterm(rgb) : nearest_basic(rgb);
}

struct terminal_look look_in_palette(struct look look, enum palette palette)
{
    struct terminal_look shown = {
        colour_in_palette(look.ink, palette),
        colour_in_palette(look.paper, palette),
        look.attributes,
    };
    /* How well one of the eight colours reads on another is up to the terminal; reversed text
     * always reads well. */
    bool is_stand_in = palette == PALETTE_BASIC &&
                       (look.paper.kind == COLOUR_RGB || look.paper.value >= BASIC_COUNT);
    if (is_stand_in && shown.paper != NO_COLOUR) {
        shown.ink = shown.paper == BASIC_BLUE ? NO_COLOUR : shown.paper;
        shown.paper = NO_COLOUR;
        shown.attributes |= ATTRIBUTE_REVERSE;
    }
    return shown;
}
