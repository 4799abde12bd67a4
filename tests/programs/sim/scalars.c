/* Instructions that write a part of a vector register, and clear or keep the rest. */
#include <emmintrin.h>
#include <stdio.h>

int main(void)
{
    static const double wide = 2.5;
    static const float narrow = 1.5F;
    __m128d doubles = {7, 7};
    __m128 floats = {7, 7, 7, 7};
    __asm__("movsd %1, %0; addpd %0, %0" : "+x"(doubles) : "m"(wide));
    __asm__("movss %1, %0; addps %0, %0" : "+x"(floats) : "m"(narrow));
    __m128d halves = {7, 7}, converted = {7, 7};
    __m128 moved = {7, 7, 7, 7};
    __asm__("movhpd %1, %0" : "+x"(halves) : "m"(wide));
    __asm__("cvtsi2sd %1, %0" : "+x"(converted) : "r"(9));
    __asm__("movss %1, %0" : "+x"(moved) : "x"(floats));
    printf("%g %g, %g %g, %g %g %g %g, ", halves[0], halves[1], converted[0], converted[1],
           moved[0], moved[1], moved[2], moved[3]);
    printf("%g %g %g %g %g %g\n", doubles[0], doubles[1], floats[0], floats[1], floats[2],
           floats[3]);
}
