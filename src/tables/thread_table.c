#include "analysis/analysis.h"
#include "tables/run_cells.h"
#include "tables/run_tables.h"

static const struct thread *thread_of(struct cell cell)
{
    return &analysis_of(cell)->profile->threads.items[cell.row];
}

static const struct thread_cost *cost_of(struct cell cell)
{
    return &analysis_of(cell)->breakdown.threads[cell.row];
}

static size_t thread_count(struct cell cell)
{
    return analysis_of(cell)->profile->threads.count;
}

static struct value amount_of(struct cell cell)
{
    return value_amount(cost_of(cell)->amount, breakdown_metric(cell.subject)->unit);
}

static const char *amount_title(struct cell cell)
{
    return title_of_metric(breakdown_metric(cell.subject));
}

static struct value share_of(struct cell cell)
{
    return value_amount(percent_of(cost_of(cell)->amount, analysis_of(cell)->breakdown.all_threads),
                        UNIT_PERCENT);
}

static struct value bucket_share_of(struct cell cell)
{
    double percent = percent_of(cost_of(cell)->buckets[cell.argument], cost_of(cell)->amount);
    return with_tone(value_amount(percent, UNIT_PERCENT), percent == 0 ? TONE_QUIET : TONE_PLAIN);
}

static const char *bucket_title(struct cell cell)
{
    return buckets[cell.argument].tag;
}

static bool bucket_is_used(struct cell cell)
{
    for (cell.row = 0; cell.row < thread_count(cell); cell.row++)
        if (cost_of(cell)->buckets[cell.argument] != 0)
            return true;
    return false;
}

static struct value state_of(struct cell cell)
{
    bool parked = thread_is_parked(analysis_of(cell)->run->classification, cell.row);
    return with_tone(value_text(parked                           ? "parked"
                                : thread_of(cell)->is_gpu_stream ? "GPU"
                                                                 : NULL),
                     TONE_QUIET);
}

static struct value name_of(struct cell cell)
{
    return value_text(thread_of(cell)->name);
}

static struct value process_of(struct cell cell)
{
    return with_tone(value_text(thread_of(cell)->process), TONE_QUIET);
}

static bool any_thread_has(struct cell cell, struct value (*get)(struct cell cell))
{
    for (cell.row = 0; cell.row < thread_count(cell); cell.row++)
        if (get(cell).kind != VALUE_ABSENT)
            return true;
    return false;
}

static bool has_states(struct cell cell)
{
    return any_thread_has(cell, state_of);
}

static bool has_processes(struct cell cell)
{
    return any_thread_has(cell, process_of);
}

/* clang-format off */
#define BUCKET_COLUMN(key, bucket) \
    { key, NULL, NULL, bucket_share_of, bucket, FOR_ALL, bucket_is_used, bucket_title, 2 }
/* clang-format on */

static const struct column columns[] = {
    { "self", "Self", "The thread's cost", amount_of, .title_for = amount_title },
    { "share", "%", "That cost as a share of all threads", share_of, .drop_order = 1 },
    BUCKET_COLUMN("python-cpu", BUCKET_PYTHON_CPU),
    BUCKET_COLUMN("native-hold", BUCKET_NATIVE_HOLD),
    BUCKET_COLUMN("native-release", BUCKET_NATIVE_RELEASE),
    BUCKET_COLUMN("native-unknown", BUCKET_NATIVE_UNKNOWN),
    BUCKET_COLUMN("io-wait", BUCKET_IO_WAIT),
    BUCKET_COLUMN("gil-wait", BUCKET_GIL_WAIT),
    BUCKET_COLUMN("import", BUCKET_IMPORT),
    { "state", "State", "A parked thread only waited while others worked", state_of,
      .is_available = has_states },
    { "name", "Thread", "Name, or else id", name_of, .is_searched = true },
    { "process", "Process", "The process that it ran in", process_of, .is_available = has_processes,
      .drop_order = 3, .is_searched = true },
};

const struct table threads_table = {
    .name = "threads",
    .title = "Threads",
    .columns = columns,
    .column_count = COUNT(columns),
    .row_limit = thread_count,
};
