typedef float real;

CURVE

/// Samples `curve` at 0, `spacing`, 2 `spacing`, and so on.
kernel void plot(global real *y, real spacing)
{
    size_t i = get_global_id(0);
    y[i] = curve(i * spacing);
}
