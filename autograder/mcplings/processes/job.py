"""Windows has no process groups to kill, and forgets whose child an orphan was. A job object stands in for both."""

import functools
import sys


@functools.cache
def end_descendants_with_us() -> None:
    """However this process ends, all that it starts from now on ends with it. Elsewhere than Windows, do nothing."""
    if sys.platform == "win32":
        import win32api
        import win32job

        job, kind = win32job.CreateJobObject(None, ""), win32job.JobObjectExtendedLimitInformation
        limits = win32job.QueryInformationJobObject(job, kind)
        limits["BasicLimitInformation"]["LimitFlags"] |= win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        win32job.SetInformationJobObject(job, kind, limits)
        win32job.AssignProcessToJobObject(job, win32api.GetCurrentProcess())
        job.Detach()  # Closed while Python shuts down, it would end us too, and lose our exit status.
