#ifndef SHARED_H
#define SHARED_H

#define LANES (1 << 2) // How many there are.
#define GAIN 0.25f
#define BIG 0xffffffffffUL
#define width 7

/// How to blend.
enum mode { ADD, MULTIPLY = 5, REPLACE };

typedef struct { float3 from, to; float weight; } Ray;
typedef struct __attribute__((packed)) { char tag; float4 colour; short depth; } Packed;
typedef union { float real; uchar bytes[6]; } Cell;
typedef struct {
    enum mode mode;
    struct { char low; long high; };
    Cell cell;
    int type, self, table[LANES * 10];
} Mixed;
typedef struct { uint key; ushort count; } Hidden;
typedef struct { float zoom; float2 centre; } Camera;

#endif
