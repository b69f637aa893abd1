"""A set of processes that ends when it is closed, or when this process ends in any way, even by SIGKILL.

Something outside the members ends them, since a member may be in a long call that never lets go of Python's
lock. The children of a member are members too.
"""

import os
import sys

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _KILL_ON_JOB_CLOSE, _EXTENDED_LIMIT_INFORMATION = 0x2000, 9
    _MAY_SET_QUOTA_AND_TERMINATE = 0x0101

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

        _fields_ = (
            ("time_limits", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("working_set_sizes", ctypes.c_size_t * 2),
            ("active_process_limit", wintypes.DWORD),
            ("affinity", ctypes.c_size_t),
            ("priority_and_scheduling_classes", wintypes.DWORD * 2),
            ("io_counters", ctypes.c_uint64 * 6),
            ("memory_limits", ctypes.c_size_t * 4),
        )

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE

    def _checked(result: int | None) -> int:
        if not result:
            raise ctypes.WinError(ctypes.get_last_error())
        return result

    class ProcessGroup:
        """A job object. Windows ends its members when its only handle, which is ours, is closed."""

        id = 0

        def __init__(self) -> None:
            self._job = wintypes.HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
            limits = _Limits(flags=_KILL_ON_JOB_CLOSE)
            given = ctypes.byref(limits), ctypes.sizeof(limits)
            _checked(_kernel.SetInformationJobObject(self._job, _EXTENDED_LIMIT_INFORMATION, *given))

        def add(self, pid: int) -> None:
            process = wintypes.HANDLE(_checked(_kernel.OpenProcess(_MAY_SET_QUOTA_AND_TERMINATE, False, pid)))
            try:
                _checked(_kernel.AssignProcessToJobObject(self._job, process))
            finally:
                _kernel.CloseHandle(process)

        def close(self) -> None:
            _kernel.CloseHandle(self._job)

    def join_group(group_id: int) -> None:
        """The parent's `add` has done that."""

else:
    import signal
    import subprocess

    class ProcessGroup:
        """The group's leader is a shell, which kills the whole group once our end of its pipe is closed."""

        def __init__(self) -> None:
            command = ["/bin/sh", "-c", "read line; kill -s KILL 0"]
            self._leader = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
            self.id = self._leader.pid

        def add(self, pid: int) -> None:
            """Only a process itself can change its group, which it does by `join_group`."""

        def close(self) -> None:
            self._leader.communicate(b"\n")

    def join_group(group_id: int) -> None:
        os.setpgid(0, group_id)
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # A terminal may stop a background group that prints.
