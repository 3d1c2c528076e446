/* From an event's name and category to its function and its operation. */
#include "readers/common/code_kind.h"
#include "readers/trace_event/trace.h"

/* PyTorch's categories, and after each its old spelling. */
static const struct category {
    const char *name;
    enum function_kind kind;
    bool is_left_out; /* drawn on a GPU's row, but not work */
} categories[] = {
    { "python_function", FUNCTION_PYTHON },
    { "user_annotation", FUNCTION_OTHER },
    { "cpu_op", FUNCTION_OPERATOR },
    { "Operator", FUNCTION_OPERATOR },
    { "cuda_runtime", FUNCTION_GPU_CALL },
    { "cuda_driver", FUNCTION_GPU_CALL },
    { "Runtime", FUNCTION_GPU_CALL },
    { "kernel", FUNCTION_GPU_KERNEL },
    { "Kernel", FUNCTION_GPU_KERNEL },
    { "gpu_memcpy", FUNCTION_GPU_COPY },
    { "Memcpy", FUNCTION_GPU_COPY },
    { "gpu_memset", FUNCTION_GPU_COPY },
    { "Memset", FUNCTION_GPU_COPY },
    { "gpu_user_annotation", FUNCTION_OTHER, .is_left_out = true },
    { "cuda_sync", FUNCTION_OTHER, .is_left_out = true },
};

static const struct category *category_named(struct span name)
{
    for (size_t i = 0; i < COUNT(categories); i++)
        if (span_is(name, categories[i].name))
            return &categories[i];
    return NULL;
}

/* "train.py(16): train_step", or else a built-in or a module such as "nn.Module: Linear_0". */
static void name_python_function(struct builder *out, struct function_key *key)
{
    size_t end = span_find(key->name, "): ");
    struct span path, line;
    if (end != NOT_FOUND && span_split_last(span_head(key->name, end), '(', &path, &line) &&
        span_to_u32(line, &key->first_line)) {
        key->file = builder_file(out, path);
        key->name = span_from(key->name, end + strlen("): "));
    } else {
        key->kind = span_starts_with(key->name, "<built-in") ? FUNCTION_BUILTIN : FUNCTION_OTHER;
    }
}

static struct trace_label new_label(struct trace *trace, struct trace_naming naming)
{
    const struct category *category = category_named(naming.category);
    bool is_sampled = span_is(naming.category, "py-spy");
    if (category || is_sampled)
        trace->recorder = is_sampled ? RECORDER_PY_SPY : RECORDER_PYTORCH;
    if ((category && category->is_left_out) ||
        (span_is(naming.category, "Trace") && span_starts_with(naming.name, "PyTorch Profiler")))
        return (struct trace_label){ .frame = NO_ID };

    struct span name = naming.name.length ? naming.name : SPAN("(unnamed)");
    struct function_key key = {
        .name = name,
        .file = builder_file(trace->out, naming.file),
        .kind = category ? category->kind : FUNCTION_OTHER,
    };
    if (key.kind == FUNCTION_PYTHON)
        name_python_function(trace->out, &key);
    else if (is_sampled || (!category && key.file != NO_ID))
        key.kind = guess_function_kind(name, naming.file, naming.line);
    function_id function = builder_function(trace->out, key);
    return (struct trace_label){
        .name = builder_string(trace->out, name),
        /* PyTorch knows no running line, so a function's cost is shown where it starts. */
        .frame = builder_frame(trace->out, function, key.first_line ? key.first_line : naming.line),
        .function = function,
        .kind = key.kind,
        .counts_calls = !is_sampled,
    };
}

uint32_t trace_label(struct trace *trace, struct trace_naming naming)
{
    const struct span parts[] = { naming.name, naming.category, naming.file };
    buffer_truncate(&trace->key, 0);
    for (size_t i = 0; i < COUNT(parts); i++) {
        buffer_add(&trace->key, parts[i]);
        buffer_add_byte(&trace->key, '\0');
    }
    buffer_add(&trace->key, (struct span){ (const char *)&naming.line, sizeof naming.line });
    uint32_t id = string_pool_intern(&trace->label_keys, buffer_span(&trace->key));
    if (id == trace->labels.count)
        ARRAY_PUSH(trace->labels, new_label(trace, naming));
    return id;
}

void trace_add_operations(struct trace *trace)
{
    for (size_t i = 0; i < trace->labels.count; i++) {
        const struct trace_label *label = &trace->labels.items[i];
        if (label->durations.count == 0)
            continue;
        struct operation *operation = builder_operation(trace->out, span_of(label->name));
        for (size_t j = 0; j < label->durations.count; j++)
            operation_add_duration(operation, label->durations.items[j]);
        if (label->counts_calls)
            builder_add_calls(trace->out, label->function, (double)label->durations.count);
    }
}
