/* Makes any program call table.c. */
long work(void);

static __attribute__((constructor)) void call_work(void)
{
    work();
}
