# The cache model as a host library, for replay and the tests.
sim_model = declare_dependency()
