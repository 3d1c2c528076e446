#include "calls/scaffolding.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/regex.h"

enum part { PART_PLUMBING, PART_LAUNCHER, PART_COUNT };
enum answer { UNASKED, NO, YES };

/* Each is matched against the start of "NAME in FILE", or of "NAME in BINARY". */
static const char *const patterns[] = {
    [PART_PLUMBING] =
        "^(?:_?PyEval_(?:Eval|Vector)|_?Py(?:Function|Object|Vectorcall)?_(?:Vector|Fast)?[Cc]all"
        "|_PyObject_MakeTpCall|(?:method|cfunction)_(?:vector)?call|py_trampoline"
        "|_Py_BuiltinCall|_PyCallMethodDescriptor|PyIter_Next|gen_(?:iternext|send_ex)"
        "|(?!_find_and_load )\\S+ in (?:<frozen importlib\\.|.*importlib[/\\\\])_bootstrap)",
    [PART_LAUNCHER] =
        "^(?:(?:_start|_*clone3?|start_thread|_pthread_start|thread_start|__libc_start\\w+"
        "|BaseThreadInitThunk|RtlUserThreadStart|runtime\\.(?:main|goexit)|Py_\\w*Main|pymain_\\w+"
        "|_?[Pp]y[Rr]un_\\w+|run_mod|run_eval_code_obj|builtin_exec|pythread_wrapper|thread_run"
        "|t_bootstrap|context_run|<native>|\\(root\\))[ .@]"
        "|start in .*dyld|std::rt::|(?:0x[0-9a-f]+|\\[unknown\\]) in "
        ".*\\b(?:libc|libpthread|ld)[-.]"
        "|(?:Thread\\.)?(?:_bootstrap|_bootstrap_inner|run) in (?:.*[/\\\\])?threading\\.py$"
        "|.* in (?:<frozen runpy>|node:internal/(?:main|modules)/|(?:.*[/\\\\])?"
        "(?:runpy|cProfile|scalene_profiler|futures.thread|multiprocessing.\\w+)\\.py$))",
};

struct scaffolding {
    const struct run *run;
    struct regex *regexes[PART_COUNT];
    uint8_t (*answers)[PART_COUNT]; /* for each function */
    struct buffer text;
};

struct scaffolding *scaffolding_new(const struct run *run)
{
    struct scaffolding *scaffolding = xcalloc(1, sizeof *scaffolding);
    struct error err;
    scaffolding->run = run;
    scaffolding->answers = xcalloc(run->profile->functions.count, sizeof *scaffolding->answers);
    for (enum part part = 0; part < PART_COUNT; part++)
        scaffolding->regexes[part] = regex_new(span_of(patterns[part]), REGEX_ANYWHERE, &err);
    return scaffolding;
}

void scaffolding_free(struct scaffolding *scaffolding)
{
    if (!scaffolding)
        return;
    for (enum part part = 0; part < PART_COUNT; part++)
        regex_free(scaffolding->regexes[part]);
    buffer_free(&scaffolding->text);
    free(scaffolding->answers);
    free(scaffolding);
}

static bool fits_part(struct scaffolding *scaffolding, function_id id, enum part part)
{
    const struct profile *profile = scaffolding->run->profile;
    const struct function *function = &profile->functions.items[id];
    if (scaffolding->run->is_mine[id] && function->file != NO_ID)
        return false;
    const char *path = profile_path(profile, function->file);
    buffer_truncate(&scaffolding->text, 0);
    buffer_add_text(&scaffolding->text, function->name);
    buffer_add_text(&scaffolding->text, " in ");
    buffer_add(&scaffolding->text, span_of(path ? path : function->module));
    return regex_matches(scaffolding->regexes[part], buffer_span(&scaffolding->text));
}

static bool plays(struct scaffolding *scaffolding, function_id function, enum part part)
{
    uint8_t *answer = &scaffolding->answers[function][part];
    if (*answer == UNASKED)
        *answer = fits_part(scaffolding, function, part) ? YES : NO;
    return *answer == YES;
}

bool is_scaffolding(struct scaffolding *scaffolding, function_id function, bool at_start)
{
    return function != NO_ID && (plays(scaffolding, function, PART_PLUMBING) ||
                                 (at_start && plays(scaffolding, function, PART_LAUNCHER)));
}
