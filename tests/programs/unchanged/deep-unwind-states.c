// Spins in a function whose unwind table nests 200 remembered states.
// Deadlocks an unwinder that maps memory for them inside the sampling handler.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void spin(long turns);
__asm__(".text\n spin: .cfi_startproc\n"
        ".rept 200\n .cfi_remember_state\n nop\n .endr\n"
        "1: dec %rdi\n jnz 1b\n"
        ".rept 200\n .cfi_restore_state\n nop\n .endr\n"
        "ret\n .cfi_endproc");

int main(void)
{
    void *volatile block = malloc(7777);
    while (clock() < CLOCKS_PER_SEC / 5)
        spin(10000000);
    free(block);
    puts("ended");
    return 0;
}
