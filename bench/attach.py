"""What `record -p` costs the process, and how its shares compare with a preloaded run's."""
