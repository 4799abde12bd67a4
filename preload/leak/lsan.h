/* What a program tells LeakSanitizer through its interface holds for our scan too. */
#pragma once

/* Binds the weak references to that interface. Exporting it would change programs in every run. */
void glh_lsan_start(void);

/* Writes the program's own suppressions to the recording. It calls the program. */
void glh_lsan_write_suppressions(void);
