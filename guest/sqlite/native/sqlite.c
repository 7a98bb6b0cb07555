// SQLite with the extensions that Node enables, and no operating system: src/ supplies files and memory.

#define SQLITE_OS_OTHER 1
#define SQLITE_ZERO_MALLOC 1
#define SQLITE_THREADSAFE 0
#define SQLITE_TEMP_STORE 3
#define SQLITE_DEFAULT_MEMSTATUS 0
#define SQLITE_OMIT_LOAD_EXTENSION 1

#define SQLITE_ENABLE_COLUMN_METADATA 1
#define SQLITE_ENABLE_DBSTAT_VTAB 1
#define SQLITE_ENABLE_FTS3 1
#define SQLITE_ENABLE_FTS3_PARENTHESIS 1
#define SQLITE_ENABLE_FTS5 1
#define SQLITE_ENABLE_GEOPOLY 1
#define SQLITE_ENABLE_MATH_FUNCTIONS 1
#define SQLITE_ENABLE_PERCENTILE 1
#define SQLITE_ENABLE_PREUPDATE_HOOK 1
#define SQLITE_ENABLE_RTREE 1
#define SQLITE_ENABLE_SESSION 1

#define HAVE_USLEEP 1
#define HAVE_LOCALTIME_R 1
#define localtime_r local_time
#include "sqlite3.c"

int js_host_utc_offset_seconds(long long epoch_seconds);

// SQL's 'localtime' follows the same zone as `Date`.
struct tm *local_time(const time_t *time, struct tm *fields) {
  time_t shifted = *time + js_host_utc_offset_seconds(*time);
  return gmtime_r(&shifted, fields);
}
