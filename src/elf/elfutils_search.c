/* The static archives of elfutils 0.192 (Debian 13) call these wrappers of tsearch, and leave them
 * out. Only there does configure have the linker take this file. */
#include <search.h>
#include <stddef.h>

/* A lock follows in elfutils. It is unused unless that was built to be thread-safe. */
struct search_tree {
    void *root;
};

void eu_search_tree_init(struct search_tree *tree)
{
    tree->root = NULL;
}

void *eu_tsearch(const void *key, struct search_tree *tree, comparison_fn_t compare)
{
    return tsearch(key, &tree->root, compare);
}

void *eu_tfind(const void *key, struct search_tree *tree, comparison_fn_t compare)
{
    return tfind(key, &tree->root, compare);
}

void *eu_tdelete(const void *key, struct search_tree *tree, comparison_fn_t compare)
{
    return tdelete(key, &tree->root, compare);
}

void eu_tdestroy(struct search_tree *tree, void (*free_node)(void *))
{
    tdestroy(tree->root, free_node);
    tree->root = NULL;
}

void eu_search_tree_fini(struct search_tree *tree, void (*free_node)(void *))
{
    eu_tdestroy(tree, free_node);
}
