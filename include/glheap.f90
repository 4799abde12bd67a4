! Annotations for glheap, the data-centric memory profiler. MIT licence.
!
! Compile this file with the program, and `use glheap`. The calls are those of glheap.h. A block is
! the variable, array or first element itself, of any type. Trailing blanks in a name are dropped.
module glheap
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: glheap_name, glheap_declare, glheap_release, glheap_phase, glheap_pause, glheap_resume

  type, bind(c) :: glheap_calls
    type(c_funptr) :: name, declare, release, phase, set_paused
  end type

  interface
    type(c_ptr) function dlsym(handle, symbol) bind(c)
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: symbol(*)
    end function
    type(c_ptr) function dlerror() bind(c)
      import
    end function
  end interface

  abstract interface
    subroutine name_call(block, name) bind(c)
      import
      type(c_ptr), value :: block
      character(kind=c_char), intent(in) :: name(*)
    end subroutine
    subroutine declare_call(start, bytes, name) bind(c)
      import
      type(c_ptr), value :: start
      integer(c_size_t), value :: bytes
      character(kind=c_char), intent(in) :: name(*)
    end subroutine
    subroutine release_call(start) bind(c)
      import
      type(c_ptr), value :: start
    end subroutine
    subroutine phase_call(name) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
    end subroutine
    subroutine set_paused_call(paused) bind(c)
      import
      integer(c_int), value :: paused
    end subroutine
  end interface

  type(glheap_calls), pointer, save :: calls => null()
  logical, save :: looked_up = .false.
  ! A name is passed in a buffer on the stack: a concatenation would allocate.
  integer, parameter :: name_bytes = 256

contains

  recursive logical function has_library()
    type(c_ptr) :: found
    if (.not. looked_up) then
      found = dlsym(c_null_ptr, 'glheap_calls_1' // c_null_char)
      if (c_associated(found)) then
        call c_f_pointer(found, calls)
      else
        found = dlerror()
      end if
      looked_up = .true.
    end if
    has_library = associated(calls)
  end function

  recursive function terminated(name) result(text)
    character(*), intent(in) :: name
    character(name_bytes, kind=c_char) :: text
    integer :: last
    last = min(len_trim(name) + 1, name_bytes)
    text = name
    text(last:last) = c_null_char
  end function

  recursive subroutine glheap_name(block, name)
    type(*), dimension(..), target, intent(in) :: block
    character(*), intent(in) :: name
    procedure(name_call), pointer :: library
    if (.not. has_library()) return
    call c_f_procpointer(calls%name, library)
    call library(c_loc(block), terminated(name))
  end subroutine

  recursive subroutine glheap_declare(start, bytes, name)
    type(*), dimension(..), target, intent(in) :: start
    integer(c_size_t), intent(in) :: bytes
    character(*), intent(in) :: name
    procedure(declare_call), pointer :: library
    if (.not. has_library()) return
    call c_f_procpointer(calls%declare, library)
    call library(c_loc(start), bytes, terminated(name))
  end subroutine

  recursive subroutine glheap_release(start)
    type(*), dimension(..), target, intent(in) :: start
    procedure(release_call), pointer :: library
    if (.not. has_library()) return
    call c_f_procpointer(calls%release, library)
    call library(c_loc(start))
  end subroutine

  recursive subroutine glheap_phase(name)
    character(*), intent(in) :: name
    procedure(phase_call), pointer :: library
    if (.not. has_library()) return
    call c_f_procpointer(calls%phase, library)
    call library(terminated(name))
  end subroutine

  recursive subroutine set_paused(paused)
    integer(c_int), intent(in) :: paused
    procedure(set_paused_call), pointer :: library
    if (.not. has_library()) return
    call c_f_procpointer(calls%set_paused, library)
    call library(paused)
  end subroutine

  recursive subroutine glheap_pause()
    call set_paused(1_c_int)
  end subroutine

  recursive subroutine glheap_resume()
    call set_paused(0_c_int)
  end subroutine
end module
