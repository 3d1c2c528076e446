/* The inside of a set of rules. doc/rules.md describes the files that they come from. */
#ifndef HOTLINE_ANALYSIS_CLASSIFY_RULE_H
#define HOTLINE_ANALYSIS_CLASSIFY_RULE_H

#include "analysis/bucket.h"
#include "analysis/classify/pattern_set.h"
#include "analysis/rules.h"
#include "base/arena.h"

/* What a rule's patterns are matched against. */
enum rule_kind {
    RULE_BUILTIN,  /* module.type.name */
    RULE_SYMBOL,   /* of native code; also a marker, or a function of another language */
    RULE_SYSTEM,   /* a symbol, but only in the system's own libraries */
    RULE_LIBRARY,  /* a binary, or a source file that is not Python */
    RULE_FUNCTION, /* file.py:name */
    RULE_WRAPPER,  /* the same, but only when the built-in that it calls has no entry */
    RULE_CALL,     /* a name that a line of source calls */
    RULE_KIND_COUNT
};

extern const char *const rule_kind_names[RULE_KIND_COUNT];

/* How much a frame says about the stack that it is in. Weakest first. */
enum strength {
    STRENGTH_NONE,        /* an address, a marker, the name of a thread */
    STRENGTH_HELPER,      /* works for its caller, as malloc does */
    STRENGTH_INTERPRETER, /* the same, but shows that the GIL is held */
    STRENGTH_UNKNOWN,     /* native code that no rule names */
    STRENGTH_FULL,
};

struct rule {
    enum bucket bucket;
    enum strength strength;
    const char *family;
    const char *reason; /* set in place of the rest when the code decided, and not a file */

    const char *file;
    long line;
    struct span example; /* a user's rule need not have one */
    enum rule_kind kind;
    bool is_primitive; /* a lock built on a condition, whose wait is therefore not for the GIL */
    bool is_users;
};

struct rules {
    ARRAY(struct rule) list;
    struct pattern_set patterns[SCHEME_GPU + 1][RULE_KIND_COUNT]; /* their values index `list` */
    uint32_t user_files;
    struct arena text;
};

/* Takes in a rule file. The name and the text outlive the rules. */
bool rules_parse(struct rules *rules, const char *file, struct span text, struct error *err);

#endif
