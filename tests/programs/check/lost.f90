! glheap check
module solver
  type cell
    integer :: id
    real(8) :: heat
  end type
contains
  subroutine step(n)
    integer :: n
    real(8), pointer :: scratch(:)
    type(cell), allocatable :: grid(:)
    allocate(scratch(n)) ! error: leak scratch
    allocate(grid(n))
    scratch = 1
    grid%heat = 0
    print *, sum(scratch), grid(n + 1)%id > 0 ! error: overflow grid id
  end subroutine
end module

program lost
  use solver
  call step(100)
  call step(100)
end program
