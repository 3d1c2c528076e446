/* One run that stands for several. */
#ifndef HOTLINE_MODEL_MEAN_H
#define HOTLINE_MODEL_MEAN_H

#include "model/profile.h"

/* Turns what a merger made of some runs into their mean. Peaks stay the highest. */
void divide_profile(struct profile *sum, size_t runs);

#endif
