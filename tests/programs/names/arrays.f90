! Each marked line says what its block must be called, and a word of its type.
module mesh
  implicit none
  type :: node
    real(8) :: mass, heat
  end type
  type :: patch
    integer :: cells
    real(8), allocatable :: flux(:)
    type(node), allocatable :: nodes(:)
  end type
  real(8), allocatable :: pressure(:, :)
  type(patch) :: inlet
contains
  subroutine prepare(part, n)
    class(patch), intent(inout) :: part
    integer, intent(in) :: n
    allocate(part%flux(n)) ! @ part%flux real
    part%flux = 1
  end subroutine

  subroutine relax(n)
    integer, intent(in) :: n
    real(4), allocatable :: scratch(:)
    allocate(scratch(n)) ! @ scratch real
    call random_number(scratch)
    pressure(1, 1) = sum(scratch)
  end subroutine
end module

program arrays
  use mesh
  implicit none
  integer, allocatable :: east(:), west(:)
  type(node), pointer :: probes(:)
  type(patch), volatile :: outlet
  integer, volatile :: n
  n = 1000
  allocate(pressure(n, n)) ! @ pressure real
  allocate(east(n), west(2 * n)) ! @ east,west integer
  allocate(probes(n)) ! @ probes node
  allocate(inlet%nodes(n)) ! @ inlet%nodes node
  call prepare(outlet, n)
  call relax(n)
  east = n
  west = n
  call random_number(probes%mass)
  if (n < 0) print *, east, west, probes
end program
