/* The handler of the sampling signal. */
#pragma once
#include <signal.h>
#include <stdbool.h>

/* Gets the signals that bring no sample. False if this one is not ours either. */
typedef bool glh_request_server(const siginfo_t *info, const ucontext_t *context);

void glh_handler_start(glh_request_server *server);
