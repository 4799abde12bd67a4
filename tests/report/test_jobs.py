"""The ranks of a cluster's job belong together, and to no other job."""
from pathlib import Path

import pytest

from harness import glheap, record, refusal, report
from made import Made, warnings

# The variables for a rank, the job's size and its ID.
LAUNCHERS = {
    "open-mpi": ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE"),
    "cray": ("PALS_RANKID", "PMI_SIZE", "PALS_APID"),
    "aprun": ("ALPS_APP_PE", "PMI_SIZE", "ALPS_APP_ID"),
    "flux": ("FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_ID"),
    "slurm": ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID"),
}


def launch(names, job, size, ranks, **more):
    for rank in ranks:
        record("true", output="job.%r.glh",
               env={**more, **dict(zip(names, (str(rank), str(size), job)))})
    return sorted(Path().glob("job.*.glh"))


def ranks_in(profile):
    return [process["rank"] for process in profile["processes"]]


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_bare_report_takes_the_newest_job_and_mixtures_are_refused(launcher):
    outer = {} if launcher == "slurm" else {"SLURM_PROCID": "0", "SLURM_JOB_ID": "5"}
    profile = report(*launch(LAUNCHERS[launcher], "71", 3, [2, 1, 0], **outer))
    assert {(row["job"], row["job_size"]) for row in profile["processes"]} == {("71", 3)}
    assert ranks_in(report()) == [0, 1, 2] and profile["gaps"] == []

    files = launch(LAUNCHERS[launcher], "72", 3, [1, 0], **outer)
    assert "different jobs (job 72 of 3 ranks, and job 71 of 3" in refusal("report", *files)
    assert ranks_in(report()) == [0, 1]
    assert "Rank 2 is missing from job 72 of 3 ranks" in warnings(report())["missing-ranks"]


def test_jobs_with_no_id_are_told_apart_by_size():
    launch(["PMI_RANK", "PMI_SIZE"], "", 3, range(3))
    assert "different jobs" in refusal("report", *launch(["PMI_RANK", "PMI_SIZE"], "", 2, range(2)))
    assert ranks_in(report()) == [0, 1]


def test_steps_of_one_slurm_job_are_different_jobs():
    names = ["SLURM_PROCID", "SLURM_NTASKS", "SLURM_JOB_ID"]
    launch(names, "9", 2, [0, 1], SLURM_STEP_ID="0")
    assert "job 9.1" in refusal("report", *launch(names, "9", 2, [0], SLURM_STEP_ID="1"))


def test_batch_scripts_lack_no_ranks_and_add_up():
    files = [record("true", output=f"{job}.glh",
                    env={"SLURM_PROCID": "0", "SLURM_NTASKS": "8", "SLURM_JOB_ID": job})
             for job in "12"]
    assert report(*files)["gaps"] == []


def test_missing_ranks_are_named_and_stop_a_gate():
    files = [Made(rank + 1, rank=rank, job="7", **{"job.size": 12}).spend("a", 100)
             .write(f"{rank}.glh") for rank in (1, 2, 5, 10)]
    assert "Ranks 0, 3, 4, 6 to 9, 11 are missing" in warnings(report(*files))["missing-ranks"]
    assert "missing" in glheap("diff", "--fail-above=5", *files[:2], status=2).stderr
    glheap("diff", "--fail-above=5", "--alone", *files[:2])


def test_the_tasks_of_a_slurm_array_keep_their_files():
    def task(array, number):
        record("true", env={"SLURM_ARRAY_JOB_ID": array, "SLURM_ARRAY_TASK_ID": number,
                            "SLURM_JOB_ID": array + number, "SLURM_PROCID": "0"})
        return {path.name: report(path)["processes"][0]["job"] for path in Path().iterdir()}

    assert task("4", "1") == {"run.glh": "41"}
    assert task("4", "12") == {"run.glh": "41", "run.task12.glh": "412"}
    assert task("4", "1") == {"run.glh": "41", "run.task12.glh": "412"}
    assert task("5", "2") == {"run.glh": "52", "run.task12.glh": "412"}
