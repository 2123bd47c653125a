// The corners of macro expansion. They stand in a string, so that this is also a valid program.
#define TEXT(...) #__VA_ARGS__
#define SHOW(...) TEXT(__VA_ARGS__)
#define JOIN(a, b) a##b
#define JOIN3(a, b, c) a##b##c
#define LATE_JOIN(a, b) JOIN(a, b)
#define NOTHING
#define SAME(x) x

#define self self + 1
#define ping pong
#define pong ping
#define twice(x) x * again
#define again(x) twice(x)
#define OPEN SAME(
#define CALL(f) f(2)
#define DEFER(f) f NOTHING_YET()
#define NOTHING_YET()
#define LOG(format, ...) print(format, ##__VA_ARGS__)
#define NAMED(first, rest...) first(rest)
#define MAYBE(a, ...) a __VA_OPT__(, __VA_ARGS__)
#define COUNT(...) THIRD(__VA_ARGS__, 2, 1, 0)
#define THIRD(a, b, n, ...) n
#define HASHES # ## #

constant char shown[] = SHOW(self) SHOW(SAME(self)) SHOW(ping) SHOW(twice(2)(9)) SHOW(CALL(CALL))
    SHOW(DEFER(SAME)(1)) SHOW(SAME(DEFER(SAME)(1))) SHOW(SAME) SHOW(SAME(SAME)(3))
    SHOW(JOIN(, )) SHOW(JOIN(a, )) SHOW(JOIN(, b)) SHOW(JOIN3(1, , 3)) SHOW(JOIN3(, , c))
    SHOW(JOIN(1e, +)) SHOW(JOIN(<, <=)) SHOW(JOIN(a b, c d)) SHOW(JOIN(NOT, HING)) SHOW(HASHES)
    SHOW(LATE_JOIN(line, __LINE__)) SHOW(__COUNTER__ __COUNTER__) SHOW(JOIN(se, lf))
    SHOW(LOG("a")) SHOW(LOG("a", 1, 2)) SHOW(NAMED(f, 1, (2, 3))) SHOW(MAYBE(1, 2))
    SHOW(COUNT(a)) SHOW(COUNT(a, b))
    TEXT(  a   +b /* gone */ c
         d  ) TEXT("q\"\\" '\'' '"') TEXT()
    SHOW(a NOTHING+b) SHOW([NOTHING]) SHOW(- SAME()-) SHOW(MAYBE(1)) SHOW(x JOIN(, y)) SHOW((JOIN3(, , z)));

#if defined NOTHING && defined(SAME) && !defined UNKNOWN && UNKNOWN + 1 && true
#if -1 < 0 && !(-1 < 0u) && 0x7fffffff + 1 > 0 && 'a' == 97 && (1 || 1 / 0) && (0 ? 1 / 0 : 1)
#define IS_DEFINED defined(SAME)
#if IS_DEFINED && __has_include("macros.cl") && __has_attribute(packed)
constant int reached = OPEN 5);
#elif 1 / 0
#endif
#endif
#endif

#pragma push_macro("SAME")
#undef SAME
constant char popped[] = SHOW(SAME(1));
#pragma pop_macro("SAME")

constant int spl\
iced<:2:> = <% 1, 2 %>;

#define SIGNATURE(type) kernel void JOIN(fill_, type)(global type *out, type value)
SIGNATURE(float) { _Pragma("unroll") for (int i = 0; i < 2; i++) out[i] = value; }
SIGNATURE(
#ifdef UNKNOWN
    char
#else
    uint4
#endif
) { *out = SAME
    (value); }
