def test_every_job_outlives_a_killed_worker_and_a_lost_database_and_stores_its_result_once(installation):
    installation.environment["OPENBLAS_NUM_THREADS"] = "1"  # as under `serve`
    installation.script("from tests.concurrency import interrupted_jobs; interrupted_jobs.main()")
