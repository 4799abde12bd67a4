! Pointer components and array descriptors: some kept, some lost.
module grids
  implicit none
  type :: grid
    real(8), pointer :: cells(:, :) => null()
    real(8), allocatable :: weights(:)
    type(grid), pointer :: finer => null()
  end type
  type(grid) :: kept
  real(8), pointer :: section(:)
contains
  subroutine fill(g, n)
    type(grid), intent(inout) :: g
    integer, intent(in) :: n
    allocate(g%cells(-n:n, 5:14))
    allocate(g%weights(n))
    g%cells = 1
    g%weights = 2
  end subroutine

  subroutine lose_grid(n)
    integer, intent(in) :: n
    type(grid), pointer :: g
    allocate(g) ! @grid
    call fill(g, n)
    print *, sum(g%cells)
  end subroutine

  subroutine keep_section()
    real(8), pointer :: whole(:)
    allocate(whole(100)) ! @whole
    whole = 0
    section => whole(11:20)
  end subroutine

  subroutine replace_cells(g)
    type(grid), intent(inout) :: g
    allocate(g%cells(3, 3))
    g%cells = 3
  end subroutine
end module

program main
  use grids
  implicit none
  call fill(kept, 10)
  allocate(kept%finer) ! @finer
  call fill(kept%finer, 20)
  call lose_grid(30)
  call keep_section()
  call replace_cells(kept)
  print *, sum(kept%cells), sum(kept%finer%cells), sum(section)
end program
