#include "ui/style.h"

const char *style_name(enum style style)
{
#define STYLE_NAME(id, name) name,
    static const char *const names[] = { STYLES(STYLE_NAME) };
    return style < STYLE_FIRST_BUCKET ? names[style] : buckets[style - STYLE_FIRST_BUCKET].key;
}

enum style style_of_bucket(enum bucket bucket)
{
    return bucket == NO_BUCKET ? STYLE_QUIET : (enum style)(STYLE_FIRST_BUCKET + (int)bucket);
}

enum style style_of_tone(enum tone tone)
{
    static const enum style styles[] = {
        [TONE_PLAIN] = STYLE_TEXT, [TONE_QUIET] = STYLE_QUIET,   [TONE_MEDIUM] = STYLE_MEDIUM,
        [TONE_HIGH] = STYLE_HIGH,  [TONE_BETTER] = STYLE_BETTER, [TONE_WORSE] = STYLE_WORSE,
    };
    return styles[tone];
}
