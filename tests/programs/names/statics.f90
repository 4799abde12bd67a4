! Spends time on a module's array, and on the second array of a COMMON block.
module tables
  implicit none
  integer, parameter :: length = 4096
  integer :: successors(length)
contains
  subroutine chase(links)
    integer, volatile :: links(length)
    real :: start, now
    integer :: i, at
    links = [(mod(5 * i, length) + 1, i = 1, length)]
    at = 1
    call cpu_time(start)
    now = start
    do while (now < start + 0.2)
      do i = 1, 10000000
        at = links(at)
      end do
      if (at < 1) stop
      call cpu_time(now)
    end do
  end subroutine
end module

program statics
  use tables
  implicit none
  integer :: spare(length), routes(length)
  common /network/ spare, routes
  call chase(successors)
  call chase(routes)
end program
