! Droplets, of which a loop uses two members, and a field that is walked against its layout.
program cloud
    type :: droplet
        real(8) :: height
        real(8) :: history(12)
        integer :: kind_of
        real(8) :: speed
    end type
    type(droplet), allocatable :: droplets(:)
    real(8), allocatable :: field(:, :)
    integer :: step, i, j
    allocate (droplets(40000))
    allocate (field(300, 2000))
    droplets%height = 0
    droplets%speed = 1
    do step = 1, 20
        do i = 1, size(droplets)
            droplets(i)%height = droplets(i)%height + droplets(i)%speed*step
        end do
    end do
    do i = 1, 300
        do j = 1, 2000
            field(i, j) = i + j
        end do
    end do
    print *, sum(droplets%height), sum(field)
end program
