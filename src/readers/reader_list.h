/* Every reader, in the order of detection. Scalene embeds source code, so it comes before the
 * readers that search for a mark; collapsed stacks have no mark, and come last. */
READER(pstats)
READER(lprof)
READER(scalene)
READER(line_profiler)
READER(op_report)
READER(op_records)
READER(op_jsonl)
READER(memray_csv)
READER(vm_report)
READER(pstats_text)
READER(collapsed)
