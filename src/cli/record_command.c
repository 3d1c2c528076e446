#include "cli/record_command.h"

#include <stdlib.h>

#include "record/record.h"

static enum status show_recordings(const struct options *options, const string_list *paths,
                                   show_function *show, struct error *err)
{
    struct options showing = *options;
    memset(&showing.inputs, 0, sizeof showing.inputs);
    for (size_t i = 0; i < paths->count; i++)
        ARRAY_PUSH(showing.inputs, (struct input_file){ .path = paths->items[i] });
    enum status status = show(&showing, err);
    free(showing.inputs.items);
    return status;
}

enum status record_then_show(const struct options *options, show_function *show, struct error *err)
{
    struct record_request request = {
        .recorder = options->recorder,
        .output = options->output,
        .memory = options->memory,
        .repeat = (unsigned)options->repeat,
    };
    for (char *const *word = options->program; *word; word++)
        ARRAY_PUSH(request.command, *word);

    struct record_result result;
    enum status status = record(&request, stderr, &result, err)
                             ? show_recordings(options, &result.paths, show, err)
                             : STATUS_BAD_INPUT;
    record_result_free(&result);
    record_request_free(&request);
    return status;
}

enum status run_record(const struct options *options, struct error *err)
{
    return record_then_show(options, run_report, err);
}
