#include "analysis/findings/situation.h"

double mean_share(const struct situation *situation, struct part part)
{
    double sum = 0;
    for (size_t i = 0; i < situation->digests.count; i++)
        sum += digest_share(&situation->digests.items[i], part);
    return sum / (double)situation->digests.count;
}

const struct digest *clearest_input(const struct situation *situation, struct part part)
{
    const struct digest *clearest = situation->digests.items;
    for (size_t i = 1; i < situation->digests.count; i++)
        if (digest_share(&situation->digests.items[i], part) > digest_share(clearest, part))
            clearest = &situation->digests.items[i];
    return clearest;
}

enum bucket main_bucket(const struct situation *situation, unsigned among)
{
    enum bucket largest = NO_BUCKET;
    double most = 0;
    for (enum bucket bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        double share = mean_share(situation, (struct part){ among & ONLY(bucket) });
        if (share > most) {
            most = share;
            largest = bucket;
        }
    }
    return largest;
}

bool has_doubt(const struct situation *situation, enum doubt_kind kind)
{
    for (size_t i = 0; i < situation->doubts.count; i++)
        if (situation->doubts.items[i].kind == kind)
            return true;
    return false;
}

struct advice *advise(struct situation *situation, const struct digest *digest, const char *id,
                      double impact, enum confidence confidence)
{
    ARRAY_PUSH(situation->findings->advice, (struct advice){
                                                .id = id,
                                                .impact = impact,
                                                .confidence = confidence,
                                                .input = digest->input,
                                                .place = NO_PLACE,
                                                .bucket = NO_BUCKET,
                                                .row = NO_ID,
                                            });
    return &ARRAY_LAST(situation->findings->advice);
}

void point_at_place(struct advice *advice, struct place place)
{
    advice->place = place;
    if (place.file != NO_ID || place.function != NO_ID)
        advice->evidence = EVIDENCE_PLACE;
    else if (advice->bucket != NO_BUCKET)
        advice->evidence = EVIDENCE_BUCKET;
}

void point_at_row(struct advice *advice, enum evidence evidence, size_t row)
{
    advice->evidence = evidence;
    advice->row = (uint32_t)row;
}
