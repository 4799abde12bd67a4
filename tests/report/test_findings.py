"""Each kind of finding appears on programs with that fault, and on no others."""
import re

import pytest

from harness import ROOT, build, glheap, named, need, record, report, run
from made import Made, glh
from simulated import simulate

pytestmark = pytest.mark.sampled
SMALL_CACHES = ["--l1=32K,8,64", "--l2=256K,8,64", "--l3=2M,16,64"]


def kinds(profile):
    return sorted(finding["kind"] for finding in profile["findings"])


def only_finding(profile):
    assert len(profile["findings"]) == 1, profile["findings"]
    return profile["findings"][0]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Builds each program once."""
    folder = tmp_path_factory.mktemp("advice")

    def build_once(source, level="-O2", compiler="gcc"):
        program = folder / f"{source}-{compiler}{level}"
        if not program.exists():
            build(f"advice/{source}", level, compiler=compiler, name=program)
        return program
    return build_once


def simulated(*command, options=()):
    return simulate(*command, options=[*SMALL_CACHES, *options])


@pytest.mark.parametrize("example, name, words", [
    ("hot-fields", "accounts", "Move balance and daily_rate (16 bytes)"),
    ("layout-walk", "readings", "a stride of 12,000 bytes"),
    ("conflict", "tracks", "for a stride of 16,448"),
    ("pointer-chase", "queues[]", "the pointer that the one before loaded"),
    ("random-access", "prices", "they come from sales"),
    ("false-sharing", "traffic", "traffic.received"),
    ("churn", "items", "grow by doubling"),
    ("churn-temporaries", "", "Reuse the blocks"),
    ("false-sharing-array", "workers", "Pad each element of workers from 16 to 64 bytes"),
    ("pointer-chase-hash", "arena", "flat (open-addressed) hash table"),
    ("short-runs", "edges", "which comes from first"),
    ("binary-search", "accounts", "Search a smaller index")])
def test_an_example_has_its_finding_until_it_is_mended(example, name, words):
    kind = re.sub("-(temporaries|array|hash)$", "", example)
    outputs, profiles = {}, {}
    for stage in "before", "after":
        program = build(ROOT / "examples" / example / f"{stage}.c", "-lm")
        outputs[stage] = glheap("record", "-o", f"{stage}.glh", "--", program).stdout
        program.unlink()
        profiles[stage] = report(f"{stage}.glh")
    assert outputs["before"] == outputs["after"]
    assert kind not in kinds(profiles["after"])

    finding = profiles["before"]["findings"][0]
    assert finding["kind"] == kind and name in finding["object"]
    assert finding["site"]["file"].endswith("before.c") and 0.1 < finding["share"] <= 1
    assert re.search(r"\d", finding["evidence"])
    assert words in f"{finding['evidence']} {finding['change']}"
    text = " ".join(glheap("report", "before.glh").stdout.split())
    assert f"Findings 1. {kind}: {finding['title']}" in text and finding["change"] in text


SHAPES = {
    "wide_struct_in_callee": ["hot-fields"],
    "wide_struct_in_two_loops": ["hot-fields"],
    "naive_product": ["layout-walk"],
    "transposition": ["layout-walk"],
    "rows_of_their_own": ["layout-walk"],
    "cube_inside_out": ["layout-walk"],
    "even_rows": ["conflict"],
    "page_headers": ["conflict"],
    "scattered_list": ["pointer-chase"],
    "scattered_tree": ["pointer-chase"],
    "gather": ["random-access"],
    "all_members_at_random": ["random-access"],
    "hash_table_in_huge_pages": ["random-access"],
    "neighbouring_counters": ["false-sharing"],
    "short_lived_blocks": ["churn"],
    "fresh_buffer_each_time": ["churn"],
}
KEPT_IN = {"rows_of_their_own": "rows[]", "scattered_list": "nodes[]", "scattered_tree": "nodes[]"}
WELL_BEHAVED = ["stencil", "blocked_product", "all_members_streamed", "list_in_an_arena",
                "small_table", "few_wide_structs"]
MORE_WELL_BEHAVED = ["blocked_transposition", "padded_rows", "list_as_allocated", "sorted_gather",
                     "prefetched_gather", "distant_counters", "one_counter", "buffer_for_reading",
                     "lasting_blocks"]


@pytest.mark.full
@pytest.mark.parametrize("shape", SHAPES)
def test_other_shapes_of_each_kind(built, shape):
    profile = report(record(built("shapes.c"), shape))
    assert kinds(profile) == SHAPES[shape]
    assert profile["findings"][0]["object"] == KEPT_IN.get(shape, "subject")


@pytest.mark.parametrize("shape", WELL_BEHAVED + [
    pytest.param(shape, marks=pytest.mark.full) for shape in MORE_WELL_BEHAVED])
def test_well_behaved_programs_get_no_finding(built, shape):
    assert kinds(report(record(built("shapes.c"), shape, "0.4"))) == []


@pytest.mark.full
@pytest.mark.parametrize("compiler, level", [("gcc", "-O0"), ("clang", "-O3")])
@pytest.mark.parametrize("shape", ["wide_struct_in_callee", "transposition", "scattered_list",
                                   "blocked_product", "blocked_transposition"])
def test_other_compilers_change_nothing(built, shape, compiler, level):
    profile = report(record(built("shapes.c", level, compiler), shape))
    assert kinds(profile) == SHAPES.get(shape, [])


@pytest.mark.full
@pytest.mark.parametrize("shape, level, wanted", [
    ("wide_vector", "-O0", ["hot-fields"]), ("nested_vectors", "-O0", ["layout-walk"]),
    ("large_map", "-O2", ["pointer-chase"]), ("shuffled_pointers", "-O2", ["pointer-chase"]),
    ("growing_vector", "-O2", ["churn"]), ("sorting", "-O2", []),
    ("binary_search", "-O2", ["binary-search"]), ("binary_search", "-O0", ["binary-search"])])
def test_cxx_containers(built, shape, level, wanted):
    assert kinds(report(record(built("containers.cpp", level), shape))) == wanted


@pytest.mark.full
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_fortran_is_walked_by_columns(built, level):
    finding = only_finding(report(record(built("arrays.f90", level), "rows")))
    assert finding["kind"] == "layout-walk" and "stride of 24,000 bytes" in finding["evidence"]
    assert "first index" in finding["change"]
    assert kinds(report(record(built("arrays.f90", level), "columns"))) == []


def test_the_timer_leaves_a_conflict_for_the_simulation_to_count(built):
    program = built("shapes.c")
    suspected = only_finding(report(record(program, "even_rows", "0.3")))
    assert "cannot count" in suspected["evidence"]
    assert suspected["command"] == f"glheap sim --explain -- {program} even_rows 0.3"

    counted = only_finding(simulated(program, "even_rows", "0.3", options=["--explain"]))
    assert (counted["kind"], counted["padding"], counted["command"]) == ("conflict", 64, None)
    assert "would have hit in a fully associative cache" in counted["evidence"]
    assert kinds(simulated(program, "padded_rows", "0.3", options=["--explain"])) == []


@pytest.mark.full
@pytest.mark.parametrize("shape, options, wanted", [
    ("arrays_in_step", ["--explain"], ["conflict"]), ("wide_struct_in_callee", [], ["hot-fields"]),
    ("naive_product", [], ["layout-walk"]), ("few_wide_structs", ["--explain"], [])])
def test_simulated_findings(built, shape, options, wanted):
    assert kinds(simulated(built("shapes.c"), shape, "1", options=options)) == wanted


@pytest.mark.full
def test_huge_pages_are_advised_only_where_there_are_none(built):
    asked = only_finding(report(record(built("shapes.c"), "hash_table_in_huge_pages")))
    assert "huge pages" not in asked["change"]
    mode = run("cat", "/sys/kernel/mm/transparent_hugepage/enabled", status=None).stdout
    unasked = only_finding(report(record(built("shapes.c"), "gather")))
    assert ("no huge pages" in unasked["change"]) == ("[madvise]" in mode or "[never]" in mode)


def test_with_no_finding_the_report_says_what_was_sought_and_where_to_look():
    path = Made().spend("index", 300).spend("rows", 100).write("a.glh")
    text = report(path)["no_findings"]
    assert "pointer-chase" in text and "index, with 75.0%: `glheap report --object=index`" in text
    assert text in " ".join(glheap("report", path).stdout.split())


def test_what_is_at_stake_leaves_out_our_own_cost():
    made = Made().spend("rows", 40)
    owner = made.owner("scratch", glh.MALLOC)
    made.add(glh.COUNTERS, owner, 0, 1000, 64000, 1000, 64000, 64, 64, 64)
    made.samples(glh.Sample(target=glh.ALLOCATOR, owner=owner) for _ in range(160))
    made.samples(glh.Sample(target=glh.GLHEAP) for _ in range(800))
    finding, = report(made.write("a.glh"))["findings"]
    assert (finding["kind"], finding["share"]) == ("churn", pytest.approx(0.8))
    assert finding["share_of"] == "user CPU time without glheap's own"


IRREGULAR = {
    "runs_at_computed_places": ("runs", ["short-runs"], "Prefetch the next runs"),
    "long_rows_at_random": ("runs", [], ""),
    "runs_in_order": ("stream", [], ""),
    "branchless_search": ("search", ["binary-search"], "Eytzinger"),
    "small_search": ("search", [], ""),
    "eytzinger_search": ("chase", [], ""),
    "shuffled_pool": ("chase", ["pointer-chase"], "Lay the nodes out"),
    "watch_list": ("chase", ["pointer-chase"], "Lay the nodes out"),
    "union_find": ("chase", [], ""),
    "growing_table": ("random", ["random-access"], "Work out the index"),
}


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=pytest.mark.full)])
@pytest.mark.parametrize("shape", IRREGULAR)
def test_irregular_accesses_get_only_what_the_samples_support(built, shape, compiler):
    profile = report(record(built("irregular.c", compiler=compiler), shape))
    pattern, wanted, words = IRREGULAR[shape]
    loop = named(profile, "subject")["usage"]["loops"][0]
    assert (loop["pattern"], loop["index_from"], kinds(profile)) == (pattern, None, wanted)
    assert all(words in finding["change"] for finding in profile["findings"])


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_no_index_is_taken_from_a_branch_that_never_ran(built, compiler):
    profile = report(record(built("irregular.c", compiler=compiler), "keys_from_an_unused_branch"))
    loop = named(profile, "subject")["usage"]["loops"][0]
    assert (loop["pattern"], loop["index_from"]) == ("random", None)
    assert "by an index" not in loop["text"]


def test_temporaries_are_to_be_reused_and_the_thresholds_given_work(built):
    command = built("irregular.c"), "temporaries_of_many_sizes"
    change = only_finding(report(record(*command)))["change"]
    assert change.startswith("Reuse the blocks") and "Reserve" not in change
    thresholds = dict(re.findall(r"(MALLOC_\w+)=(\d+)", change))
    assert len(thresholds) == 2 and "churn" not in kinds(report(record(*command, env=thresholds)))


def test_straddling_elements_are_pointed_out(built):
    usage = named(report(record(built("irregular.c"), "straddling_elements")), "subject")["usage"]
    assert usage["straddling_share"] == pytest.approx(0.5)
    assert "50% of the elements straddle 2 lines" in usage["text"]


def test_estimates_are_rounded():
    program = build(ROOT / "examples/layout-walk/before.c")
    evidence = report(record(program))["findings"][0]["evidence"]
    assert re.search(r"about \d,\d00 cache lines", evidence)


@pytest.mark.full
def test_the_hash_chains_of_mawk_are_a_pointer_chase():
    need("mawk")
    script = 'BEGIN { for (i = 0; i < 3000000; i++) counts["k" int(rand() * 3000000)]++ }'
    assert "pointer-chase" in kinds(report(record("mawk", script)))
