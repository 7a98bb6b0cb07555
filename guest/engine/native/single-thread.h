// What QuickJS's `Atomics` needs of threads, for a guest that has one: a wait can only time out.

typedef char js_once_t, js_mutex_t, js_cond_t;
#define JS_ONCE_INIT 0
#define js_once(once, init) ((void)0)
#define js_mutex_init(mutex) ((void)0)
#define js_mutex_lock(mutex) ((void)0)
#define js_mutex_unlock(mutex) ((void)0)
#define js_cond_init(cond) ((void)0)
#define js_cond_destroy(cond) ((void)0)
#define js_cond_signal(cond) ((void)0)
#define js_cond_wait(cond, mutex) js_host_sleep(INFINITY)
#define js_cond_timedwait(cond, mutex, nanoseconds) (js_host_sleep((nanoseconds) / 1e6), -1)
