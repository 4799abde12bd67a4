/* Runs a seccomp filter, as the kernel would. */
#pragma once
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdint.h>

/* The filter's action for a call; SECCOMP_RET_KILL_PROCESS for a program that cannot be run. */
uint32_t glh_filter_run(const struct sock_fprog *filter, const struct seccomp_data *call);
