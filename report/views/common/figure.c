#include <inttypes.h>
#include <math.h>

#include "report/views/common/terminal.h"

G_GNUC_PRINTF(1, 2) static struct glh_figure figure_of(const char *format, ...)
{
    struct glh_figure figure;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(figure.text, sizeof figure.text, format, arguments);
    va_end(arguments);
    return figure;
}

static struct glh_figure three_digits(double value, const char *unit)
{
    return figure_of("%.*f%s", fabs(value) < 9.995 ? 2 : fabs(value) < 99.95 ? 1 : 0, value, unit);
}

static struct glh_figure scaled(double value, double step, const char *const *units)
{
    for (value /= step; fabs(value) >= 999.5 && units[1]; units++)
        value /= step;
    return three_digits(value, *units);
}

struct glh_figure glh_size(double bytes)
{
    static const char *const units[] = {" KiB", " MiB", " GiB", " TiB", " PiB", " EiB", NULL};
    return fabs(bytes) < 1024 ? figure_of("%.0f B", bytes) : scaled(bytes, 1024, units);
}

struct glh_figure glh_count(double count)
{
    static const char *const units[] = {"k", "M", "G", "T", "P", "E", NULL};
    return fabs(count) < 9999.5 ? figure_of("%.0f", count) : scaled(count, 1000, units);
}

struct glh_figure glh_exact(uint64_t count)
{
    if (count < 1000)
        return figure_of("%" PRIu64, count);
    return figure_of("%s,%03" PRIu64, glh_exact(count / 1000).text, count % 1000);
}

struct glh_figure glh_seconds(double seconds)
{
    if (seconds == 0)
        return figure_of("0 s");
    return fabs(seconds) < 0.9995 ? three_digits(seconds * 1000, " ms")
                                  : three_digits(seconds, " s");
}

struct glh_figure glh_percent(double fraction)
{
    if (fraction > 0 && fraction < 0.0005)
        return figure_of("<0.1%%");
    return figure_of("%.*f%%", fraction != 0 && fabs(fraction) < 0.9995, fraction * 100);
}

struct glh_figure glh_cost(enum glh_source source, double cost)
{
    return glh_source(source)->is_time ? glh_seconds(cost) : glh_count(cost);
}

const char *glh_cost_head(enum glh_source source)
{
    return glh_source(source)->heading;
}
