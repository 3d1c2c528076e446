/* Finds the rule for a name, however a profiler spells it. Each gives NULL when there is none. */
#ifndef HOTLINE_ANALYSIS_CLASSIFY_LOOKUP_H
#define HOTLINE_ANALYSIS_CLASSIFY_LOOKUP_H

#include "analysis/classify/rule.h"

/* `module` is empty unless the profiler gives it apart from the name, as yappi does. */
const struct rule *rule_for_builtin(const struct rules *rules, struct span module,
                                    struct span name);
const struct rule *rule_for_symbol(const struct rules *rules, enum scheme scheme, struct span name);
const struct rule *rule_for_system_call(const struct rules *rules, struct span name);
const struct rule *rule_for_library(const struct rules *rules, enum scheme scheme,
                                    struct span path);

/* `kind` is RULE_FUNCTION or RULE_WRAPPER. */
const struct rule *rule_for_function(const struct rules *rules, enum rule_kind kind,
                                     struct span path, struct span name);

/* False when rule_for_function would find nothing for any function of this file. */
bool rules_may_name_file(const struct rules *rules, struct span path);

/* The rule for the most telling call on a line of Python. */
const struct rule *rule_for_source_line(const struct rules *rules, struct span code);

/* The rule that a rule's example finds, which should be that rule. */
const struct rule *rule_for_example(const struct rules *rules, const struct rule *rule);

#endif
