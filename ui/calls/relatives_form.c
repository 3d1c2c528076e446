#include "ui/calls/relatives_form.h"

#include <math.h>
#include <stdlib.h>

#include "calls/places.h"
#include "ui/calls/following.h"
#include "ui/calls/rows.h"

static const struct relative *row_under_cursor(const struct relatives_form *form)
{
    return &form->relatives.all.items[form->cursor.at];
}

void relatives_form_select(struct app *app, struct relatives_form *form)
{
    const struct call_subject *subject = &form->tree.subject;
    const struct relative *row = row_under_cursor(form);
    struct footstep *step = &ARRAY_LAST(form->trail);
    step->chosen = row->key;
    step->relation = row->relation;
    select_key(app, subject, row->key,
               row->relation == RELATION_CALLER
                   ? place_of_call(&form->tree, row->key, step->function)
                   : place_of_key(subject, row->key));
    form->last_moved = app->selection_moves;
}

static void show_last_step(const struct app *app, struct relatives_form *form)
{
    struct footstep step = ARRAY_LAST(form->trail);
    relatives_free(&form->relatives);
    form->relatives = find_relatives(&form->tree, step.function);
    size_t kept = 0, chosen = NOT_FOUND;
    for (size_t i = 0; i < form->relatives.all.count; i++) {
        struct relative row = form->relatives.all.items[i];
        if (row.relation == RELATION_ITSELF)
            form->centre = kept;
        else if (app->filter.regex && !key_matches(&form->tree.subject, row.key, app->filter.regex))
            continue;
        if (row.key == step.chosen && row.relation == step.relation)
            chosen = kept;
        form->relatives.all.items[kept++] = row;
    }
    form->relatives.all.count = kept;
    form->cursor = (struct cursor){ chosen == NOT_FOUND ? form->centre : chosen, 0, kept,
                                    .wants_centre = true };
}

static void walk_to(const struct app *app, struct relatives_form *form, call_key key)
{
    ARRAY_PUSH(form->trail, (struct footstep){ key, key, RELATION_ITSELF });
    show_last_step(app, form);
}

static bool is_shown(const struct call_subject *subject, call_key key)
{
    if (key >= key_count(subject))
        return false;
    struct keyed_function function = leading_function(subject, key);
    return !function.analysis->scope.mine || function.analysis->run->is_mine[function.id];
}

static call_key hottest_key(const struct call_subject *subject)
{
    call_key hottest = NO_ID;
    double most = -1;
    for (call_key key = 0; key < key_count(subject); key++) {
        struct keyed_function function = leading_function(subject, key);
        double self = function.analysis->tally->functions[function.id].self;
        if (self > most && is_shown(subject, key)) {
            most = self;
            hottest = key;
        }
    }
    return hottest;
}

static bool can_resume(const struct app *app, const struct relatives_form *form)
{
    const struct call_subject *subject = &form->tree.subject;
    for (size_t i = 0; i < form->trail.count; i++)
        if (!is_shown(subject, form->trail.items[i].function))
            return false;
    return form->trail.count && form->last_moved == app->selection_moves &&
           ARRAY_LAST(form->trail).chosen == selected_key(app, subject);
}

static call_key opening_key(const struct app *app, const struct call_subject *subject)
{
    call_key key = selected_key(app, subject);
    if (!is_shown(subject, key))
        key = selected_line_key(app, subject);
    return is_shown(subject, key) ? key : hottest_key(subject);
}

void relatives_form_load(struct app *app, struct relatives_form *form)
{
    struct call_subject subject = shown_subject(app);
    update_tree(app, &form->tree, &form->stamp, natural_ranking(&subject), false);
    if (can_resume(app, form)) {
        show_last_step(app, form);
    } else {
        form->trail.count = 0;
        walk_to(app, form, opening_key(app, &subject));
    }
    if (row_under_cursor(form)->key != selected_key(app, &subject))
        relatives_form_select(app, form);
    form->last_moved = app->selection_moves;
}

void relatives_form_free(struct relatives_form *form)
{
    relatives_free(&form->relatives);
    tree_free(&form->tree);
    free(form->trail.items);
    *form = (struct relatives_form){ 0 };
}

static struct call_row row_at(void *state, size_t index, int room, struct buffer *lead)
{
    (void)room;
    const struct relatives_form *form = state;
    const struct relative *row = &form->relatives.all.items[index];
    if (row->relation == RELATION_CALLER)
        buffer_add_text(lead, index == 0 ? "╭─ " : "├─ ");
    else if (row->relation == RELATION_CALLEE)
        buffer_add_text(lead, index + 1 == form->cursor.count ? "   ╰→ " : "   ├→ ");
    else
        buffer_add_text(lead, index == 0 ? "   " : "╰→ ");
    return (struct call_row){
        row->key,
        row->cost,
        { row->calls[SIDE_BASE], row->calls[SIDE_NEW] },
        row->bucket,
        row->relation == RELATION_ITSELF ? STYLE_KEY : STYLE_TEXT,
        row->recurs,
        row->is_estimate,
    };
}

static void write_count(struct buffer *out, size_t count, const char *noun)
{
    buffer_printf(out, "%s %s%s", count ? format_amount((double)count, UNIT_COUNT).text : "no",
                  noun, count == 1 ? "" : "s");
}

void relatives_form_draw(struct relatives_form *form, struct drawing *drawing)
{
    const struct call_subject *subject = &form->tree.subject;
    const struct relative *itself = &form->relatives.all.items[form->centre];
    struct call_list list = {
        .tree = &form->tree,
        .cursor = &form->cursor,
        .amount_title = "Total",
        .name_title = "Callers above, callees below",
        .has_self = true,
        .has_calls = !isnan(fmax(itself->calls[SIDE_BASE], itself->calls[SIDE_NEW])),
        .row_at = row_at,
        .form = form,
    };
    cursor_fit(&form->cursor, drawing->canvas.height - 1);
    draw_call_list(&list, drawing);

    buffer_printf(&drawing->title, "Calls: %s", key_name(subject, itself->key));
    if (!subject_has_stacks(subject) && subject->analyses[SIDE_NEW]->scope.bucket != NO_BUCKET)
        buffer_add_text(&drawing->remark, "totals are of every bucket · ");
    if (row_under_cursor(form)->is_estimate)
        buffer_add_text(&drawing->remark, "≈ estimated, through other code · ");
    write_count(&drawing->remark, form->centre, "caller");
    buffer_add_text(&drawing->remark, ", ");
    write_count(&drawing->remark, form->cursor.count - form->centre - 1, "callee");
}

bool relatives_form_act(struct app *app, struct relatives_form *form, enum action action)
{
    call_key key = row_under_cursor(form)->key;
    if (action == ACTION_ENTER && (key == ARRAY_LAST(form->trail).function || key == NO_ID)) {
        app_enter_source(app);
        return true;
    }
    if (action == ACTION_ENTER) {
        walk_to(app, form, key);
        form->last_moved = app->selection_moves; /* the source stays at the call */
        return true;
    }
    if (action == ACTION_BACK && form->trail.count > 1 && !app->filter.text.length) {
        form->trail.count--;
        show_last_step(app, form);
    } else if (!cursor_act(&form->cursor, action)) {
        return false;
    }
    relatives_form_select(app, form);
    return true;
}
