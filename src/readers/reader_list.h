/* Every reader, in the order of detection. Scalene embeds source code, so it comes before the
 * readers that search for a mark; collapsed stacks have no mark, and come last. */
READER(pstats)
READER(scalene)
READER(pstats_text)
READER(collapsed)
