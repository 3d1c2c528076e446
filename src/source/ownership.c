#include "source/ownership.h"

#include <stdlib.h>

#include "base/path.h"
#include "source/finder.h"

enum owner {
    OWNER_LIBRARY,
    OWNER_USER,
    OWNER_USER_IF_ALONE, /* a shortened path that was not found: a library's, if others were */
};

/* What the user typed at a prompt or into a notebook. */
static const char *const typed_code[] = { "<stdin>", "<ipython-input", "<python-input", "[" };

static const char *const system_modules[] = {
    "[",        "ld-",    "libc.",   "libc-",     "libc++",     "libm.",     "libm-",
    "libgcc",   "libjvm", "libdyld", "libsystem", "libpthread", "libstdc++", "ntdll",
    "kernel32", "KERNEL", "ucrt",    "msvc",      "vmlinux",
};

/* For functions that have neither a file nor a module to go by. */
static const char *const library_symbols[] = {
    "0x",
    "[",
    "(",
    "_",
    "std::",
    "core::",
    "alloc::",
    "<std::",
    "<core::",
    "<alloc::",
    "v8::",
    "node::",
    "runtime.",
    "syscall.",
    "java.",
    "java/",
    "jdk.",
    "jdk/",
    "sun.",
    "sun/",
    "System.",
    "operator new",
    "operator delete",
};

struct ownership {
    const struct profile *profile;
    struct finder *finder;
    const struct source_options *options;
    string_list my_folders; /* without links */
    struct span go_root;    /* the folder of Go's standard library, or empty */
    bool has_base_names_only;
};

static bool starts_with_any(const char *text, const char *const prefixes[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text[0] == prefixes[i][0] && span_starts_with(span_of(text), prefixes[i]))
            return true;
    return false;
}

static struct span find_go_root(const struct profile *profile)
{
    for (file_id file = 0; file < profile->files.count; file++) {
        struct span path = span_of(profile_path(profile, file));
        size_t at = span_ends_with(path, ".go") ? span_find(path, "/src/runtime/") : NOT_FOUND;
        if (at != NOT_FOUND)
            return span_head(path, at + strlen("/src/"));
    }
    return SPAN("");
}

static bool has_base_names_only(const struct profile *profile)
{
    for (file_id file = 0; file < profile->files.count; file++) {
        const char *path = profile_path(profile, file);
        if (is_python_path(path) && path_base_name(path) != path)
            return false;
    }
    return profile->recording.recorder != RECORDER_PY_SPY;
}

/* A virtual environment inside the folder is still not the user's. */
static bool is_under(const char *path, const char *folder)
{
    return path_is_inside(path, folder) &&
           (is_in_library_folder(folder) || !is_in_library_folder(path));
}

static bool is_in_my_folders(const struct ownership *ownership, file_id file)
{
    const char *recorded = profile_path(ownership->profile, file);
    for (size_t i = 0; i < ownership->options->my_folders.count; i++)
        if (is_under(recorded, ownership->options->my_folders.items[i]))
            return true;
    if (ownership->my_folders.count == 0)
        return false;
    char *found = find_working_copy(ownership->finder, file).path;
    char *real = found ? realpath(found, NULL) : NULL;
    bool is_mine = false;
    for (size_t i = 0; real && i < ownership->my_folders.count; i++)
        is_mine |= is_under(real, ownership->my_folders.items[i]);
    free(real);
    free(found);
    return is_mine;
}

static bool is_found_among_own(const struct ownership *ownership, file_id file)
{
    char *path = find_recorded_copy(ownership->finder, file).path;
    bool is_own = path && !is_in_library_folder(path);
    free(path);
    return is_own;
}

static enum owner owner_of_short_path(const struct ownership *ownership, file_id file)
{
    const char *path = profile_path(ownership->profile, file);
    const struct library_names *names = &ownership->finder->libraries;
    if (ownership->profile->files.items[file].source.count || is_found_among_own(ownership, file))
        return OWNER_USER;
    if (is_named_like_library(names, path) ||
        (ownership->has_base_names_only && is_named_like_inner_module(names, path)))
        return OWNER_LIBRARY;
    return is_python_path(path) && path[0] != '.' ? OWNER_USER_IF_ALONE : OWNER_USER;
}

static enum owner owner_of_file(const struct ownership *ownership, file_id file)
{
    const char *path = profile_path(ownership->profile, file);
    if (ownership->options->my_folders.count)
        return is_in_my_folders(ownership, file) ? OWNER_USER : OWNER_LIBRARY;
    if (is_pseudo_path(path))
        return starts_with_any(path, typed_code, COUNT(typed_code)) ? OWNER_USER : OWNER_LIBRARY;
    struct span go_root = ownership->go_root;
    if (is_in_library_folder(path) ||
        (go_root.length && span_equal(span_head(span_of(path), go_root.length), go_root)))
        return OWNER_LIBRARY;
    bool is_native_source = ownership->profile->recording.is_python && !is_python_path(path);
    return path_is_absolute(path) || is_native_source ? OWNER_USER
                                                      : owner_of_short_path(ownership, file);
}

/* A flag for each file. */
static bool *find_own_files(const struct ownership *ownership)
{
    const struct profile *profile = ownership->profile;
    enum owner *owners = xcalloc(profile->files.count, sizeof *owners);
    bool found_some = false;
    for (file_id file = 0; file < profile->files.count; file++) {
        const char *path = profile_path(profile, file);
        owners[file] = owner_of_file(ownership, file);
        found_some |= owners[file] == OWNER_USER && is_python_path(path) && !path_is_absolute(path);
    }
    bool *is_own = xcalloc(profile->files.count, sizeof *is_own);
    for (file_id file = 0; file < profile->files.count; file++)
        is_own[file] =
            owners[file] == OWNER_USER || (owners[file] == OWNER_USER_IF_ALONE && !found_some);
    free(owners);
    return is_own;
}

static bool is_system_module(const char *module)
{
    const char *name = path_base_name(module);
    return is_in_library_folder(module) || (name == module && strstr(name, ".so.")) ||
           starts_with_any(name, system_modules, COUNT(system_modules));
}

static bool is_own_function(const struct ownership *ownership, const struct function *function,
                            const bool *own_files)
{
    bool is_code = function->kind == FUNCTION_PYTHON || function->kind == FUNCTION_NATIVE ||
                   function->kind == FUNCTION_OTHER;
    if (!is_code)
        return false;
    if (ownership->options->my_folders.count)
        return function->file != NO_ID && own_files[function->file];
    if (ownership->profile->recording.is_python && function->kind != FUNCTION_PYTHON)
        return false;
    if (function->kind != FUNCTION_PYTHON && function->module && is_system_module(function->module))
        return false;
    if (function->file != NO_ID)
        return own_files[function->file];
    return !starts_with_any(function->name, library_symbols, COUNT(library_symbols));
}

bool *find_own_functions(const struct profile *profile, struct sources *sources,
                         const struct source_options *options)
{
    struct ownership ownership = {
        .profile = profile,
        .finder = sources_finder(sources),
        .options = options,
        .go_root = find_go_root(profile),
        .has_base_names_only = has_base_names_only(profile),
    };
    for (size_t i = 0; i < options->my_folders.count; i++) {
        char *real = realpath(options->my_folders.items[i], NULL);
        if (real)
            ARRAY_PUSH(ownership.my_folders, real);
    }
    bool *own_files = find_own_files(&ownership);
    bool *is_mine = xcalloc(profile->functions.count, sizeof *is_mine);
    for (function_id id = 0; id < profile->functions.count; id++)
        is_mine[id] = is_own_function(&ownership, &profile->functions.items[id], own_files);
    free(own_files);
    string_list_free(&ownership.my_folders);
    return is_mine;
}
