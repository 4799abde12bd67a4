! Walks a matrix by rows, which is against Fortran's layout, or by columns: arrays rows|columns.
module walks
  implicit none
contains
  subroutine by_rows(a)
    real(8), intent(inout) :: a(:, :)
    integer :: i, j
    do i = 1, size(a, 1)
      do j = 2, size(a, 2)
        a(i, j) = a(i, j) + 0.5d0 * a(i, j - 1)
      end do
    end do
  end subroutine

  subroutine by_columns(a)
    real(8), intent(inout) :: a(:, :)
    integer :: i, j
    do j = 2, size(a, 2)
      do i = 1, size(a, 1)
        a(i, j) = a(i, j) + 0.5d0 * a(i, j - 1)
      end do
    end do
  end subroutine
end module

program arrays
  use walks
  implicit none
  real(8), allocatable :: subject(:, :)
  character(8) :: way
  real :: seconds

  call get_command_argument(1, way)
  allocate (subject(3000 * command_argument_count(), 2800 * command_argument_count()))
  subject = 0
  seconds = 0
  do while (seconds < 0.8)
    if (way == 'rows') then
      call by_rows(subject)
    else
      call by_columns(subject)
    end if
    call cpu_time(seconds)
  end do
  print *, subject(1, 1)
end program
