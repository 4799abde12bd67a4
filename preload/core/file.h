/* The recording's file: its name, its creation and its place among others. Safe in a signal
 * handler, but for one thread at a time, since it briefly holds descriptors. */
#pragma once
#include "format/writer.h"

void glh_file_start(void);

/* 0 if a new image could create its file, or minus the error number. Any thread may call it. */
long glh_file_check_folder(void);

/* Writes what `writer` holds in anonymous memory to a new file, and maps that in its place.
 * Returns 0, or minus the error number. */
long glh_file_create(struct glh_writer *writer);

/* The file's path, or the one that could not be created. */
const char *glh_file_path(void);

void glh_file_remove(void);

/* Cuts the file down to what it holds, and some room for the exit handlers. */
void glh_file_trim(struct glh_writer *writer);
