/* The sampling signal, which we share with glibc. */
#pragma once

/* Installs our handler unless it is there. glibc installs its own when the first thread is made. */
void glh_signal_keep(void);

/* Does so once, if a thread has been made; libc makes some without calling pthread_create. */
void glh_signal_keep_if_threaded(void);
