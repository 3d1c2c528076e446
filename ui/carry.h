/* Carries the user's choices from one profile to another, by name. */
#ifndef HOTLINE_UI_CARRY_H
#define HOTLINE_UI_CARRY_H

#include "ui/app.h"

/* Call scope_free on the result. */
struct scope carry_scope(struct scope scope, const struct profile *from, const struct profile *to);
struct selection carry_selection(struct selection selection, const struct profile *from,
                                 const struct profile *to);

#endif
