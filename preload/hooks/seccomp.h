/* Keeps the program's seccomp filters from killing it for a system call of ours. */
#pragma once

/* Where syscall() goes for prctl and seccomp, and for any call before the library has started. */
long glh_watched_syscall(long number, long a, long b, long c, long d, long e, long f);
