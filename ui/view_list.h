/* Every view. The first is shown when a profile has data for none. */
VIEW(functions)
VIEW(lines)
VIEW(files)
VIEW(memory)
VIEW(operations)
VIEW(counters)
VIEW(threads)
