"""The names of the C library's headers, and of a few things that they declare."""

import re

# Every system has these, and `stubs/maplint-libc.h` replaces them on a machine that does not.
STANDARD = re.compile(
    r"(?:assert|complex|ctype|errno|fcntl|fenv|inttypes|locale|malloc|math|memory|setjmp|signal|stdio|stdlib|strings?"
    r"|time|unistd|wchar|wctype|alloca|sys/(?:time|types))\.h"
)
# A project's header of such a name is a shim for some other system, or has nothing to do with it.
OF_THE_SYSTEM = re.compile(
    rf"{STANDARD.pattern}|(?:sys|linux|asm[^/]*|bits|gnu|arpa|net[^/]*|rpc[^/]*|mach[^/]*|libkern)/.*"
    r"|(?:a\.out|aio|ar|argp|argz|byteswap|cpio|crypt|dirent|dlfcn|elf|endian|err|error|execinfo|features|fmtmsg"
    r"|fnmatch|fstab|fts|ftw|getopt|glob|grp|iconv|ifaddrs|langinfo|libgen|libintl|link|mntent|monetary|mqueue|netdb"
    r"|nl_types|obstack|paths|poll|printf|pthread|pty|pwd|regex|resolv|sched|search|semaphore|shadow|spawn|syscall"
    r"|sysexits|syslog|tar|termios?|threads|uchar|ucontext|ulimit|utime|utmpx?|values|wait|wordexp)\.h"
)
DECLARES = {
    "stddef.h": re.compile(r"size_t|ptrdiff_t|wchar_t|NULL"),
    "stdint.h": re.compile(r"u?int(?:(?:_fast|_least)?\d+|ptr|max)_t|U?INT\d+_M(?:AX|IN)|SIZE_MAX"),
    "stdbool.h": re.compile(r"bool|true|false"),
    "limits.h": re.compile(r"CHAR_BIT|U?(?:CHAR|SHRT|INT|L?LONG)_M(?:AX|IN)"),
    "float.h": re.compile(r"(?:FLT|DBL)_(?:MAX|MIN|EPSILON)"),
    "stdio.h": re.compile(r"FILE|EOF|std(?:in|out|err)"),
    "sys/types.h": re.compile(r"(?:ssize|off)_t"),
}
_FOUND_BY_CONFIGURE = re.compile(
    rb"STDC_HEADERS|HAVE_(?:ASSERT|CTYPE|DIRENT|ERRNO|FCNTL|FLOAT|INTTYPES|LIMITS|LOCALE|MATH|MEMORY|SIGNAL|STDARG"
    rb"|STDBOOL|STDDEF|STDINT|STDIO|STDLIB|STRINGS?|SYS_(?:MMAN|PARAM|STAT|TIME|TYPES|WAIT)|TIME|UNISTD|WCHAR"
    rb"|ARPA_INET|DLFCN|NETDB|NETINET_(?:IN|TCP)|POLL|PWD|SETJMP|SYS_(?:IOCTL|RESOURCE|SELECT|SOCKET|UIO|UN)|TERMIOS)_H"
)


def is_always_found(name: bytes) -> bool:
    """Whether a configure script sets a macro, such as `HAVE_STDINT_H`, on every system that maplint runs on."""
    return bool(_FOUND_BY_CONFIGURE.fullmatch(name))


def is_of_the_system(path: str) -> bool:
    return bool(OF_THE_SYSTEM.fullmatch(path.rpartition("/include/")[2].rpartition("-gnu/")[2]))
