#include "support/conclusion.h"

#include <stdlib.h>

struct conclusion conclude(struct profile *profile)
{
    static const struct source_options no_options;
    struct conclusion conclusion = { rules_new() };
    conclusion.run = run_new("test", NULL, profile, conclusion.rules, &no_options);
    conclusion.analysis = analysis_new(conclusion.run, default_scope(profile));
    conclusion.findings = findings_new((const struct analysis *[]){ conclusion.analysis }, 1);
    return conclusion;
}

struct conclusion conclude_built(struct builder *builder)
{
    struct error err;
    struct profile *profile = builder_finish(builder, &err);
    if (!profile)
        fail_test("%s", err.message);
    return conclude(profile);
}

struct conclusion conclude_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    struct profile *profile = load_text(text);
    free(text);
    return conclude(profile);
}

void conclusion_free(struct conclusion conclusion)
{
    findings_free(conclusion.findings);
    analysis_free(conclusion.analysis);
    run_free(conclusion.run);
    rules_free(conclusion.rules);
}

const struct advice *advice_with_id(struct conclusion conclusion, const char *id)
{
    for (size_t i = 0; i < conclusion.findings->advice.count; i++)
        if (strcmp(conclusion.findings->advice.items[i].id, id) == 0)
            return &conclusion.findings->advice.items[i];
    return NULL;
}

const struct advice *given_advice(struct conclusion conclusion, const char *id)
{
    const struct advice *advice = advice_with_id(conclusion, id);
    if (!advice)
        fail_test("there is no advice %s", id);
    return advice;
}

bool ends_in_advice(struct conclusion conclusion, const char *id)
{
    bool is_given = advice_with_id(conclusion, id) != NULL;
    conclusion_free(conclusion);
    return is_given;
}
