/* A large local array of structs, and one loop that reads two other locals. */
struct cell {
    double heat;
    char rest[56];
};

enum { CELLS = 16384 };

__attribute__((noinline)) static long add(const volatile long *values, int count)
{
    long sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

int main(void)
{
    volatile struct cell grid[CELLS];
    long few[1000] = {0}, many[3000] = {0}, sum = 0;
    for (int pass = 0; pass < 20; pass++)
        for (int i = 0; i < CELLS; i++)
            grid[i].heat = pass;
    for (int pass = 0; pass < 100; pass++)
        sum += add(few, 1000) + add(many, 3000);
    return sum != 0 || grid[7].heat != 19;
}
