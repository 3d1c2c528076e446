/* The panes around the view, in a comparison. */
#ifndef HOTLINE_UI_COMPARE_PANES_H
#define HOTLINE_UI_COMPARE_PANES_H

#include "compare/story.h"
#include "ui/compare/comparing.h"

extern const struct pane_type change_bars_pane, two_sources_pane, changes_pane;

#define MOVED_TOGETHER "Nearly everything moved together: it may be the machine, not the code."

enum style style_of_outcome(enum outcome outcome);

/* "▲" for worse and "▼" for better, so that colour is not the only sign; otherwise a blank. */
const char *mark_of_outcome(enum outcome outcome);

/* "Time 4.73 s → 2.45 s  -48% better". */
void write_headline(struct buffer *out, const struct headline *headline);

#endif
