"""Programs that know their own memory profile. support/cases.py has the protocol."""
import pytest

from cases import CASES, check_case

pytestmark = pytest.mark.sampled


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=pytest.mark.full)])
@pytest.mark.parametrize("case", sorted(path.name for path in CASES.iterdir()
                                        if path.suffix in (".c", ".cpp", ".f90")))
def test_case(case, compiler):
    check_case(case, compiler=compiler)
