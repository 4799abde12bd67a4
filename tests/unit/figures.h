/* How numbers are written. The terminal and the page are both held to these. */
#pragma once
#include "report/views/common/terminal.h"

static const struct {
    struct glh_figure (*write)(double);
    double value;
    const char *text;
} figures[] = {
    {glh_size, 0, "0 B"},
    {glh_size, 1023, "1023 B"},
    {glh_size, 1152, "1.12 KiB"},
    {glh_size, 1408, "1.38 KiB"},
    {glh_size, 1048000, "1.00 MiB"},
    {glh_size, 36892992, "35.2 MiB"},
    {glh_size, -1048575, "-1.00 MiB"},
    {glh_size, 2e18, "1.73 EiB"},
    {glh_count, 2.5, "2"},
    {glh_count, 9999, "9999"},
    {glh_count, 10000, "10.0k"},
    {glh_count, 999999, "1.00M"},
    {glh_count, 1940312, "1.94M"},
    {glh_count, 3e15, "3.00P"},
    {glh_seconds, 0, "0 s"},
    {glh_seconds, 0.012, "12.0 ms"},
    {glh_seconds, 0.9999, "1.00 s"},
    {glh_seconds, 7200, "7200 s"},
    {glh_percent, 0, "0%"},
    {glh_percent, 0.0001, "<0.1%"},
    {glh_percent, 0.0007, "0.1%"},
    {glh_percent, 0.521, "52.1%"},
    {glh_percent, 0.99999, "100%"},
    {glh_percent, 1.25, "125%"},
};
