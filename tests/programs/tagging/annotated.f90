program annotated
  use, intrinsic :: iso_c_binding
  use glheap
  implicit none
  real(8), allocatable :: field(:, :), arena(:)
  character(20) :: padded = 'pressure'
  allocate(field(10, 10), arena(1000))
  call glheap_phase('start')
  call glheap_pause()
  call glheap_resume()
  call glheap_name(field, padded)
  call glheap_declare(arena(1), 80_c_size_t, 'halo')
  call glheap_declare(arena(11:20), 80_c_size_t, 'halo')
  call glheap_release(arena(1))
  print *, 'done'
end program
