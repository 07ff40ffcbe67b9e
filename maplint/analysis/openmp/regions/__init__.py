"""Races and divergent barriers among the threads, teams and tasks of OpenMP.

A team is analysed as a work-group is: `omp_get_thread_num()` is its local id, and `omp_get_team_num()` its group's id.
Two iterations of one worksharing loop are left to `violations`.
"""
