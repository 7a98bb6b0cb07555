//! The number and wording that Linux gives each errno.

use crate::Errno;

macro_rules! errnos {
    ($($name:ident = $number:literal, $text:literal;)*) => {
        impl Errno {
            /// The negative number that libuv, and so Node, uses on Linux.
            pub fn to_uv(self) -> i32 {
                match self {
                    $(Errno::$name => -$number,)*
                }
            }

            /// What `strerror` says.
            pub fn strerror(self) -> &'static str {
                match self {
                    $(Errno::$name => $text,)*
                }
            }
        }
    };
}

errnos! {
    Eperm = 1, "Operation not permitted";
    Enoent = 2, "No such file or directory";
    Esrch = 3, "No such process";
    Eintr = 4, "Interrupted system call";
    Eio = 5, "Input/output error";
    Enxio = 6, "No such device or address";
    E2big = 7, "Argument list too long";
    Enoexec = 8, "Exec format error";
    Ebadf = 9, "Bad file descriptor";
    Echild = 10, "No child processes";
    Eagain = 11, "Resource temporarily unavailable";
    Enomem = 12, "Cannot allocate memory";
    Eacces = 13, "Permission denied";
    Ebusy = 16, "Device or resource busy";
    Eexist = 17, "File exists";
    Exdev = 18, "Invalid cross-device link";
    Enodev = 19, "No such device";
    Enotdir = 20, "Not a directory";
    Eisdir = 21, "Is a directory";
    Einval = 22, "Invalid argument";
    Enfile = 23, "Too many open files in system";
    Emfile = 24, "Too many open files";
    Enotty = 25, "Inappropriate ioctl for device";
    Efbig = 27, "File too large";
    Enospc = 28, "No space left on device";
    Espipe = 29, "Illegal seek";
    Erofs = 30, "Read-only file system";
    Emlink = 31, "Too many links";
    Epipe = 32, "Broken pipe";
    Erange = 34, "Numerical result out of range";
    Enametoolong = 36, "File name too long";
    Enosys = 38, "Function not implemented";
    Enotempty = 39, "Directory not empty";
    Eloop = 40, "Too many levels of symbolic links";
    Eoverflow = 75, "Value too large for defined data type";
    Eilseq = 84, "Invalid or incomplete multibyte or wide character";
    Enotsock = 88, "Socket operation on non-socket";
    Edestaddrreq = 89, "Destination address required";
    Emsgsize = 90, "Message too long";
    Eprototype = 91, "Protocol wrong type for socket";
    Enotsup = 95, "Operation not supported";
    Eafnosupport = 97, "Address family not supported by protocol";
    Eaddrinuse = 98, "Address already in use";
    Eaddrnotavail = 99, "Cannot assign requested address";
    Enetunreach = 101, "Network is unreachable";
    Econnaborted = 103, "Software caused connection abort";
    Econnreset = 104, "Connection reset by peer";
    Enobufs = 105, "No buffer space available";
    Eisconn = 106, "Transport endpoint is already connected";
    Enotconn = 107, "Transport endpoint is not connected";
    Etimedout = 110, "Connection timed out";
    Econnrefused = 111, "Connection refused";
    Ehostunreach = 113, "No route to host";
    Ealready = 114, "Operation already in progress";
    Ecanceled = 125, "Operation canceled";
}
