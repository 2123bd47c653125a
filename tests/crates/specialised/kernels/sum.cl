/// Multiplies.
///
/// # Safety
/// One work-item for each element.
kernel void scale(global REAL *y, // the numbers
                  REAL a /* the factor */)
{
    y[get_global_id(0)] *= a;
}
