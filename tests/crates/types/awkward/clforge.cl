// Names that Rust, its prelude or the generated code use too.
typedef struct { int Some; } Option;
typedef struct { int Ok, new; } Result;
typedef struct { uint u32; } u32;
typedef struct { char Self, crate, _, _1; } Program;
typedef struct { int a; } Debug;
typedef struct { int a; } Default;
typedef struct { int a; } From;
typedef struct { int a; } load;
typedef struct { int a; } verify;
typedef struct { int größe, 長さ; } Maß;
typedef union { int len, new, clone, next, to_string, bytes, from_len, is_empty_; } Members;
struct options { int value; };

#define f 1
#define other 2
#define state 3
#define programs 4

kernel void new(Option a, Result b, u32 c, Program d, Debug e, Default g, From h, load i, verify j) {}
kernel void kept(int value, int context, int args, struct options options) {}
kernel void iter(Maß größe, Members m, int a, int _a, int _1, int __) {}
kernel void into(int load_with, int Loaded, int PROGRAMS) {}
kernel void len(void) {}
kernel void to_string(void) {}
kernel void into_iter(void) {}
kernel void _hidden(void) {}
