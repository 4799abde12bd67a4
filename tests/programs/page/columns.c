/* Walks down the columns of a matrix: each column crowds one set, and all sets get their turn. */
enum { ROWS = 64, COLUMNS = 512 };

volatile long matrix[ROWS][COLUMNS];

int main(void)
{
    long total = 0;
    for (int column = 0; column < COLUMNS; column++)
        for (int row = 0; row < ROWS; row++)
            total += matrix[row][column];
    return (int)total;
}
