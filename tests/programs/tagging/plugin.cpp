// Built twice. With FRAME defined, the same addresses have other unwind rules and other lines.
char *volatile kept;

extern "C" void allocate(int count)
{
#ifdef FRAME
    volatile char frame[FRAME];
    for (frame[0] = 0; frame[0] < count; frame[0] = frame[0] + 1)
        kept = new char[200]; // @second
#else
    for (int round = 0; round < count; round++)
        kept = new char[100]; // @first
#endif
}
