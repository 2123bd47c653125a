// Types whose layouts are easy to get wrong.
typedef struct { float3 position, colour; float power; } light;
typedef struct __attribute__((packed)) { char a; double b; light c; } packed_before;
typedef struct { char a; int4 b; } __attribute__((packed, aligned(4))) packed_after;
typedef struct { char a; int b __attribute__((packed)); __attribute__((aligned(32))) char c, d; } members;
typedef struct { char a; } __attribute__((aligned)) widest;
typedef struct { char a[16]; } by_typedef __attribute__((aligned(16)));
typedef int __attribute__((aligned(2))) loose_int;
typedef float row[3];
typedef row matrix[2];
typedef float __attribute__((ext_vector_type(3))) own3;
typedef struct { char a; loose_int b; matrix c[2]; own3 d; by_typedef e; } typedefs;

#pragma pack(push, 2)
struct pragma_packed { char a; long b; char c; int d __attribute__((aligned(8))); };
#pragma pack(pop)
struct unpacked { char a; long b; };

enum small { SMALL_A, SMALL_B = 200 } __attribute__((packed));
typedef enum { NEGATIVE = -2, FOLLOWING, BIG = 1 << 20, LETTER = 'x' } signed_enum;
enum wide { WIDE = 0x100000000 };
enum { LENGTH = sizeof(light) / sizeof(float4) + FOLLOWING };
constant int count = 3;
constant short table[] = { 1, 2, 3, (4), 5, };
constant char word[] = "two" "parts";

typedef struct node node;
struct node {
    enum small a;
    signed_enum b;
    enum wide c;
    union { uchar3 bytes; struct { short low, high; }; };
    struct { char tag; union { int i; ulong2 l; } value; } inner, many[2];
    struct declared_inside { signed char x; unsigned y; long unsigned int z; short int w; } named;
    char lengths[LENGTH][(int)2.5 > 1 ? sizeof table / sizeof(table[0]) : 1];
    char offset[__builtin_offsetof(light, power) + _Alignof(short3) + count];
    char measured[sizeof(((light *)0)->colour) + sizeof(word) + sizeof("abc") + sizeof(*table)];
    __typeof__(light) copy;
    // PoCL renames these wherever they stand.
    float step, length, min;
};

union either { char a[17]; float2 b; };
struct unportable { bool flag; size_t size; global float *pointer; global char (*(rows))[3]; };

kernel void layouts(global packed_before *a, packed_after b, global members *c, global widest *d,
                    constant typedefs *e, struct pragma_packed f, struct unpacked g, global node *h,
                    union either i, global struct unportable *j, struct declared_inside k) {}
