/* What Rust's MSVC target takes from Microsoft's static start-up code, which Linux cannot install.
   The rest of the C library is in Wine's DLLs. */
typedef void (*Hook)(void);

/* The linker sorts sections by what follows the `$`, so each pair encloses the other objects' part. */
#define IN(name) __attribute__((section(name), used))
IN(".CRT$XLA") static const Hook before_thread_hooks = 0;
IN(".CRT$XLZ") static const Hook after_thread_hooks = 0;
IN(".tls") static char first_local = 0;
IN(".tls$ZZZ") static char last_local = 0;

unsigned _tls_index;
int _fltused;

/* An IMAGE_TLS_DIRECTORY. */
const struct {
    const void *start, *end, *index, *hooks;
    unsigned zeros, characteristics;
} _tls_used = {&first_local, &last_local, &_tls_index, &before_thread_hooks + 1, 0, 0};

/* A panic is a C++ exception, whose type points here. Nothing calls through it. */
const void *const type_info_table __asm__("??_7type_info@@6B@") = 0;

/* Procedural macros are DLLs. */
int _DllMainCRTStartup(void) { return 1; }
