"""Runs a command as a shell's foreground job, and types Ctrl-Z, fg and Ctrl-C at it."""

import os
import pty
import signal
import sys
import time


def await_condition(condition):
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.01)


def is_stopped(pid):
    with open(f"/proc/{pid}/stat") as stat:
        return stat.read().rpartition(")")[2].split()[0] == "T"


def act_as_shell(master, slave):
    os.setsid()
    os.close(os.open(os.ttyname(slave), os.O_RDWR))
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    job = os.fork()
    if job == 0:
        os.setpgid(0, 0)
        os.tcsetpgrp(slave, os.getpid())
        for number in (signal.SIGTTOU, signal.SIGTSTP, signal.SIGINT):
            signal.signal(number, signal.SIG_DFL)
        for fd in range(3):
            os.dup2(slave, fd)
        os.execvp(sys.argv[1], sys.argv[1:])
    try:
        await_condition(lambda: os.path.exists("ready"))
        with open("ready") as ready:
            program = int(ready.read())
        os.write(master, b"\x1a")
        await_condition(lambda: is_stopped(job) and is_stopped(program))
        os.killpg(job, signal.SIGCONT)
        await_condition(lambda: not is_stopped(job) and not is_stopped(program))
        os.write(master, b"\x03")
        await_condition(lambda: os.path.exists("signalled"))
        os.kill(job, signal.SIGUSR2)
    except TimeoutError:
        os.killpg(job, signal.SIGKILL)
        raise
    print("stopped, continued, exit", os.waitstatus_to_exitcode(os.waitpid(job, 0)[1]))


terminal = pty.openpty()
shell = os.fork()
if shell == 0:
    act_as_shell(*terminal)
else:
    sys.exit(os.waitstatus_to_exitcode(os.waitpid(shell, 0)[1]))
