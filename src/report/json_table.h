/* Any table as JSON. */
#ifndef HOTLINE_REPORT_JSON_TABLE_H
#define HOTLINE_REPORT_JSON_TABLE_H

#include "report/json_writer.h"
#include "tables/listing.h"

/* The row's columns, as members of the object that is open. */
void json_put_cells(struct json_writer *json, const struct table *table, const void *subject,
                    uint32_t row);

/* An array with an object for each row, without the footer. */
void json_put_listing(struct json_writer *json, const char *key, const struct listing *listing);

#endif
