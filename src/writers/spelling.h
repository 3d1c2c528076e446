/* Frames and threads in py-spy's spelling of collapsed stacks. */
#ifndef HOTLINE_WRITERS_SPELLING_H
#define HOTLINE_WRITERS_SPELLING_H

#include "base/buffer.h"
#include "model/profile.h"

/* These add to the buffer. They are false when they had to escape something, which only a file
 * with our note undoes. */
bool spell_frame(struct buffer *out, const struct profile *profile, frame_id frame);
bool spell_thread(struct buffer *out, const struct thread *thread, size_t number);

#endif
