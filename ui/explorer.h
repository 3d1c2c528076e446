/* The interactive screen, from loading the inputs to giving the terminal back. */
#ifndef HOTLINE_UI_EXPLORER_H
#define HOTLINE_UI_EXPLORER_H

#include "base/error.h"
#include "base/status.h"

struct options;

enum status explore(const struct options *options, struct error *err);

#endif
