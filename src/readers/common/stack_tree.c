#include "readers/common/stack_tree.h"

#include <stdlib.h>

enum visit { UNSEEN, ON_PATH, INTERNED };

stack_id *stack_tree_intern(const stack_tree *tree, struct builder *out)
{
    stack_id *stacks = ids_new(tree->count);
    unsigned char *visits = xcalloc(tree->count, 1);
    id_list path = { 0 };
    for (uint32_t start = 0; start < tree->count; start++) {
        uint32_t node = start;
        for (; node != NO_ID && visits[node] == UNSEEN; node = tree->items[node].parent) {
            visits[node] = ON_PATH;
            ARRAY_PUSH(path, node);
        }
        if (node != NO_ID && visits[node] == ON_PATH) {
            free(stacks);
            stacks = NULL;
            break;
        }
        for (stack_id stack = node == NO_ID ? NO_ID : stacks[node]; path.count;) {
            node = path.items[--path.count];
            if (tree->items[node].frame != NO_ID)
                stack = builder_stack(out, stack, tree->items[node].frame);
            stacks[node] = stack;
            visits[node] = INTERNED;
        }
    }
    free(path.items);
    free(visits);
    return stacks;
}
