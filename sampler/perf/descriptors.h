/* Opens descriptors where the program's other threads cannot see them, or lose a number to them. */
#pragma once
#include <stdbool.h>

/* Calls `function` in a short-lived thread that has a descriptor table of its own, and waits for
 * it. Signals must be blocked, and it gets 8 KiB of stack. False if no thread can be made. */
bool glh_call_with_own_descriptors(void (*function)(void *), void *argument);
