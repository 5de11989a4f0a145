"""The workflow's Python side: the plan of jobs, and one script for each kind of job."""
