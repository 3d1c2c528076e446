#include "ui/threads/thread_rows.h"

#include <stdlib.h>

static void add_cost(struct thread_cost *sum, const struct thread_cost *cost)
{
    sum->amount += cost->amount;
    for (size_t i = 0; i < BUCKET_COUNT; i++)
        sum->buckets[i] += cost->buckets[i];
}

static struct thread_row row_of(const struct analysis *analysis, thread_id id)
{
    const struct thread *thread = &analysis->profile->threads.items[id];
    return (struct thread_row){
        .kind = ONE_THREAD,
        .name = thread->name,
        .process = thread->process,
        .thread = NO_ID,
        .is_parked = thread_is_parked(analysis->run->classification, id),
    };
}

static thread_row_list list_threads(const struct analysis *analysis, const struct analysis *base)
{
    thread_row_list rows = { 0 };
    struct string_pool names = { 0 };
    id_list rows_by_name = { 0 };
    for (thread_id id = 0; id < analysis->profile->threads.count; id++) {
        ARRAY_PUSH(rows, row_of(analysis, id));
        ARRAY_LAST(rows).thread = id;
        ARRAY_LAST(rows).cost = analysis->breakdown.threads[id];
        if (string_pool_intern(&names, span_of(ARRAY_LAST(rows).name)) == rows_by_name.count)
            ARRAY_PUSH(rows_by_name, id);
    }
    for (thread_id id = 0; base && id < base->profile->threads.count; id++) {
        uint32_t name = string_pool_find(&names, span_of(base->profile->threads.items[id].name));
        if (name >= rows_by_name.count)
            ARRAY_PUSH(rows, row_of(base, id));
        size_t row = name < rows_by_name.count ? rows_by_name.items[name] : rows.count - 1;
        add_cost(&rows.items[row].base_cost, &base->breakdown.threads[id]);
    }
    string_pool_free(&names);
    free(rows_by_name.items);
    return rows;
}

/* A row for each process is worth having when there are several, and one has several threads. */
static void add_processes(thread_row_list *rows)
{
    struct string_pool names = { 0 };
    thread_row_list processes = { 0 };
    size_t thread_count = rows->count;
    uint32_t *process_of = ids_new(thread_count);
    for (size_t i = 0; i < thread_count; i++) {
        const struct thread_row *row = &rows->items[i];
        process_of[i] = string_pool_intern(&names, span_of(row->process));
        if (process_of[i] >= processes.count)
            ARRAY_PUSH(processes,
                       (struct thread_row){ ONE_PROCESS, row->process ? row->process : "No process",
                                            row->process, NO_ID });
        add_cost(&processes.items[process_of[i]].cost, &row->cost);
        add_cost(&processes.items[process_of[i]].base_cost, &row->base_cost);
    }
    if (processes.count > 1 && processes.count < thread_count) {
        for (size_t i = 0; i < thread_count; i++) {
            rows->items[i].is_nested = true;
            rows->items[i].process_amount = processes.items[process_of[i]].cost.amount;
        }
        for (size_t i = 0; i < processes.count; i++) {
            processes.items[i].process_amount = processes.items[i].cost.amount;
            ARRAY_PUSH(*rows, processes.items[i]);
        }
    }
    free(process_of);
    free(processes.items);
    string_pool_free(&names);
}

static int by_place_in_view(const void *left, const void *right)
{
    const struct thread_row *a = left, *b = right;
    if (a->kind == ALL_THREADS || b->kind == ALL_THREADS)
        return ORDER(a->kind, b->kind);
    if (a->process_amount != b->process_amount)
        return ORDER(b->process_amount, a->process_amount);
    int order = strcmp(a->process ? a->process : "", b->process ? b->process : "");
    if (order && (a->is_nested || a->kind == ONE_PROCESS))
        return order;
    if (a->kind != b->kind)
        return ORDER(a->kind, b->kind);
    if (a->is_parked != b->is_parked)
        return ORDER(a->is_parked, b->is_parked);
    return a->cost.amount != b->cost.amount ? ORDER(b->cost.amount, a->cost.amount)
                                            : strcmp(a->name, b->name);
}

thread_row_list list_thread_rows(const struct analysis *analysis, const struct analysis *base,
                                 struct regex *filter)
{
    thread_row_list rows = list_threads(analysis, base);
    struct thread_row all = { ALL_THREADS, "All threads", NULL, NO_ID };
    size_t kept = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const struct thread_row *row = &rows.items[i];
        add_cost(&all.cost, &row->cost);
        add_cost(&all.base_cost, &row->base_cost);
        if (!filter || regex_matches(filter, span_of(row->name)) ||
            (row->process && regex_matches(filter, span_of(row->process))))
            rows.items[kept++] = *row;
    }
    rows.count = kept;
    add_processes(&rows);
    ARRAY_PUSH(rows, all);
    ARRAY_SORT(rows, by_place_in_view);
    return rows;
}

bool row_holds_thread(const struct thread_row *row, const struct profile *profile, thread_id thread)
{
    if (row->kind == ONE_PROCESS)
        return span_equal(span_of(row->process), span_of(profile->threads.items[thread].process));
    return row->kind == ALL_THREADS || row->thread == thread;
}
