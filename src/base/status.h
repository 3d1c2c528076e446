/* The exit statuses, which are a public contract. */
#ifndef HOTLINE_BASE_STATUS_H
#define HOTLINE_BASE_STATUS_H

enum status { STATUS_DONE = 0, STATUS_GATE_FAILED = 1, STATUS_BAD_INPUT = 2 };

#endif
