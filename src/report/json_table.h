/* Any table as JSON. */
#ifndef HOTLINE_REPORT_JSON_TABLE_H
#define HOTLINE_REPORT_JSON_TABLE_H

#include "report/json_writer.h"
#include "tables/listing.h"

/* One column of a row, or all of them, as members of the object that is open. */
void json_put_cell(struct json_writer *json, const struct column *column, const void *subject,
                   uint32_t row);
void json_put_cells(struct json_writer *json, const struct table *table, const void *subject,
                    uint32_t row);

/* An array with an object for each row, without the footer. */
void json_put_listing(struct json_writer *json, const char *key, const struct listing *listing);

/* An object with each bucket of the scheme, as a percentage of `whole`. */
void json_put_shares(struct json_writer *json, const char *key, enum scheme scheme,
                     const double amounts[BUCKET_COUNT], double whole);
void json_put_texts(struct json_writer *json, const char *key, const string_list *texts);

#endif
