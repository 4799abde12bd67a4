"""Other allocators' libraries, whose versions differ between systems."""
from pathlib import Path

ALLOCATORS = {name: min(Path("/usr/lib").glob(f"*/lib{name}.so.?"), default=Path(f"lib{name}.so"))
              for name in ("jemalloc", "tcmalloc_minimal", "mimalloc")}
