// Types at the edges of the language.
enum None { Err = -1, again = -1, NAME = 0x7ffffffe, Self };
enum Wide { LOWEST = -0x7fffffffffffffff - 1, HIGHEST = 0x7fffffffffffffff };
typedef struct {} Empty;
typedef union {} Nothing;
typedef struct { int count; float4 rest[]; } Flexible;
typedef struct { float table[1 << 20]; char cube[33][65][3]; } Huge;
typedef union { double2 wide; char narrow[17]; Empty empty; } Either;
typedef struct __attribute__((packed)) { char tag; Either either[2]; enum None none; Empty e; } Tight;
typedef struct { char a; } Raised __attribute__((aligned(16)));
typedef struct { char a; Raised raised; char b; } Holder;
typedef struct { int a __attribute__((aligned(4096))); int _pad4; } Page;
typedef struct { int anon1; struct { int b; }; union { int c; }; } Anonymous;

#define WHOLE 0xffffffffffffffffUL
#define TINY 1e-45f
#define args 1

/**
 * A list:
 *  - one
 *      continued far in
 *  - [two]: three
 * 1. four!
 */
kernel void edges(global Empty *a, global Nothing *b, global Flexible *c, global Huge *d, Tight e,
                  global Holder *g, global Page *h, Anonymous i, enum Wide j,
                  global float (*rows)[4][3], local Tight (*tiles)[2], Raised raised)
{
    rows[0][0][0] = CONTEXT;
}

#define TEN(p) int p##0, int p##1, int p##2, int p##3, int p##4, global int *p##5, \
    global int *p##6, local int *p##7, constant int *p##8, float3 p##9
kernel void many(TEN(a), TEN(b), TEN(c), TEN(d)) {}

#define FIVE(p) int p##0, p##1, p##2, p##3, p##4;
#define MANY(p) FIVE(p##0) FIVE(p##1) FIVE(p##2) FIVE(p##3) FIVE(p##4) FIVE(p##5)
typedef struct { MANY(a) MANY(b) MANY(c) MANY(d) } Long;
kernel void fields(Long all) {}
