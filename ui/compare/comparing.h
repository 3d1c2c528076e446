/* The explorer's comparison of two sides: where it plugs into the app. */
#ifndef HOTLINE_UI_COMPARE_COMPARING_H
#define HOTLINE_UI_COMPARE_COMPARING_H

#include "cli/sides.h"
#include "ui/app.h"

struct comparing {
    struct run_range ranges[SIDE_COUNT]; /* of the workspace's runs */
    struct pairing *pairing;
    struct comparison *comparison; /* app->analysis is of the same run as its new side */
    string_list caveats;
};

static inline const struct comparison *comparison_of(const struct app *app)
{
    return app->comparing->comparison;
}

/* The side whose ids the selection holds. */
static inline enum side selected_side(const struct app *app)
{
    return app->selection.is_base ? SIDE_BASE : SIDE_NEW;
}

extern const struct side_panes comparison_panes;

/* Sets app->comparing, from the workspace's two sides or else from app->base_run and app->run. The
 * caller then calls app_changed. */
bool comparing_start(struct app *app, struct error *err);
void comparing_stop(struct app *app); /* also when there is none */

/* Compares again, after app->analysis changed: another scope, another run, or a reload of any run.
 * It may end the comparison with a warning. */
void comparing_update(struct app *app);

/* ACTION_COMPARE, ACTION_SET_BASE and ACTION_SWAP, in or out of a comparison. */
void comparing_act(struct app *app, enum action action);

/* The user asked for another run as the new side. */
void comparing_choose_run(struct app *app, size_t run);

/* Whether both sides have this metric of the new side's. */
bool comparing_has_metric(const struct app *app, const struct metric *metric);

/* The header's names of the two sides. */
void comparing_draw_names(struct app *app, struct canvas line);

/* For views: the selection as a row of functions, lines or files (or NO_ID), and the way back. */
uint32_t comparing_selected_row(const struct app *app, enum row_kind kind);
void comparing_select_row(struct app *app, struct row_ref ref);

/* Asks for the editor at a place of either side, as near as the new version has it. */
void comparing_edit(struct app *app, enum side side, struct place place);

#endif
