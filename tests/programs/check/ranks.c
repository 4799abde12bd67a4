/* Each MPI rank overruns `halo`. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    volatile double *halo = calloc(8, sizeof *halo);
    double own = halo[7 + argc], sum;
    MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    free((void *)halo);
    MPI_Finalize();
}
