! A COMMON block is one ELF symbol with several variables in it.
program common_block
    implicit none
    real(8) :: factor, left(10000), right(20000)
    common /work/ factor, left, right
    integer :: i
    factor = 2
    do i = 1, size(left)
        left(i) = factor
    end do
    do i = 1, size(right)
        right(i) = factor
    end do
end program
